// The server renders every state. This asks it for the page again.
import { one } from "./dom.js";
import { localize } from "./format.js";
import { morph } from "./morph.js";
import { checkSession, sessionIs } from "./session.js";
import { markFresh, markStale } from "./stale.js";

const READS_LAG_MS = 700; // Lists and histories may be half a second behind a write.
const RETRY_MS = 3000;
const PATIENCE_MS = 4000; // before a page that is still on its way counts as overdue

let timer = 0;
let dueAt = Infinity;
let loading = false;
let loadedAt = Date.now();

/**
 * Refreshes within a time. Requests merge, only one is ever on its way, and a hidden tab waits until it is seen.
 * @param {number} ms
 */
export function refreshIn(ms) {
  if (performance.now() + ms >= dueAt) return;
  dueAt = performance.now() + ms;
  clearTimeout(timer);
  timer = setTimeout(run, ms);
}

/** Refreshes now, and again when every read has caught up. */
export function refresh() {
  refreshIn(0);
  setTimeout(refreshIn, READS_LAG_MS, 0);
}

async function run() {
  dueAt = Infinity;
  if (loading || document.hidden) return refreshIn(250);
  loading = true;
  const overdue = setTimeout(markStale, PATIENCE_MS, "page", loadedAt);
  try {
    const loaded = await load();
    markFresh("page");
    if (loaded) loadedAt = Date.now();
    else markStale("page", loadedAt, "Stopped");
  } catch {
    markStale("page", loadedAt);
    refreshIn(RETRY_MS);
  }
  clearTimeout(overdue);
  loading = false;
}

/** Reports whether the page is still the visitor's to see. */
async function load() {
  const headers = { "X-Refresh": "1" };
  const reply = await fetch(location.href, { headers, redirect: "manual", signal: AbortSignal.timeout(15_000) });
  if (reply.type === "opaqueredirect" || reply.status === 401) {
    await checkSession();
    return false;
  }
  if (reply.status >= 500 || reply.status === 429) throw new Error(`status ${reply.status}`);
  const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
  if (!sessionIs(fresh.body.dataset.who ?? "")) return false;
  localize(fresh);
  for (const part of ["#masthead", "#main"]) morph(one(part, HTMLElement), one(part, HTMLElement, fresh));
  document.dispatchEvent(new Event("refreshed"));
  keepFresh();
  return true;
}

document.addEventListener("sessionchanged", () => refreshIn(0));

/** Starts the next round for a page that asks for one with data-refresh, in seconds. */
export function keepFresh() {
  const seconds = document.querySelector("[data-refresh]")?.getAttribute("data-refresh");
  if (seconds) refreshIn(1000 * Number(seconds));
}
