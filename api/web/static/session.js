// A page is made for one visitor, but its cookie is the whole browser's: it can expire, or be another tab's sign-in.
import { alertOf, all, one } from "./dom.js";
import { markFresh, markStale } from "./stale.js";

export const who = document.body.dataset.who ?? "";

let holder = who;
/** @type {HTMLElement | undefined} */
let notice;

/** @param {string} now who holds the session */
const explain = (now) => (now
  ? `Another tab has signed in as ${now}. This page was ${who}'s, so it has stopped. Reload it to go on as ${now}.`
  : "Your session has ended. Please sign in again.");

/**
 * Takes the news of who holds the session, and reports whether the page may go on.
 * @param {string} now
 */
export function sessionIs(now) {
  const anothers = now !== "" && now !== who;
  if (now === holder) return !anothers;
  holder = now;
  notice?.remove();
  if (who === "") location.reload();
  else if (now !== who) notice = alertOf(explain(now), anothers ? location.pathname : document.body.dataset.signIn);
  if (anothers) for (const dialog of all("dialog[open]", HTMLDialogElement)) dialog.close();
  one("#main", HTMLElement).inert = anothers;
  if (anothers) markStale("session", Date.now(), "Stopped");
  else markFresh("session");
  document.dispatchEvent(new Event("sessionchanged"));
  return !anothers;
}

export async function checkSession() {
  const reply = await fetch(`${document.body.dataset.bridge}/session`).catch(() => null);
  if (reply?.ok) sessionIs(await reply.json());
}

export function watchSession() {
  const LONGEST_TIMER_MS = 2 ** 31 - 1;
  document.addEventListener("visibilitychange", () => document.hidden || checkSession());
  if (who) setTimeout(checkSession, Math.min(Number(document.body.dataset.sessionLeft) + 100, LONGEST_TIMER_MS));
  // A page that Back brings out of the browser's memory has not been kept current.
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
}
