// Tells a bidder, on whichever page they are, that they have been outbid. A push only prompts the question; the
// server says where they stand.
import { alertOf, all, setText } from "./dom.js";
import { alsoWatch } from "./live.js";
import { who } from "./session.js";

/** @typedef {{id: string, name: string, alias: string, standing: string, sequence: number}} Followed */

const MOST_WATCHED = 300; // the next to close; the others are found by asking
const ASK_EVERY_MS = 30_000;
const READS_LAG_MS = 400;
const STORED = `outcry leading ${who}`;

/** @type {Map<string, Followed>} */
let followed = new Map();
/** @type {Map<string, import("./live.js").Progress>} */
const pushed = new Map();
/** @type {Map<string, HTMLElement>} */
const told = new Map();
/**
 * The lots that they were last known to lead. It is stored, so that a lead lost between two pages is told too.
 * @type {Set<string>}
 */
let led = new Set();
let timer = 0;
let dueAt = Infinity;

let onLeadLost = () => {};

/** @param {() => void} leadLost */
export function startFollowing(leadLost) {
  onLeadLost = leadLost;
  try {
    led = new Set(JSON.parse(sessionStorage.getItem(STORED) ?? "[]"));
    addEventListener("pagehide", () => sessionStorage.setItem(STORED, JSON.stringify([...led])));
  } catch {
    // Storage is switched off. The count beside "My bids" still shows it.
  }
  document.addEventListener("pushed", (event) => {
    const auction = /** @type {CustomEvent<import("./live.js").Progress>} */ (event).detail;
    pushed.set(auction.id, auction);
    if (isBehind(followed.get(auction.id))) askIn(0);
  });
  document.addEventListener("visibilitychange", () => askIn(0));
  askIn(0);
}

/**
 * @param {string} auction
 * @param {boolean} leading
 */
export function noteBid(auction, leading) {
  told.get(auction)?.remove();
  if (leading) led.add(auction);
  askIn(READS_LAG_MS);
  setTimeout(askIn, 5 * READS_LAG_MS, 0);
}

/** @param {Followed | undefined} lot */
function isBehind(lot) {
  const push = lot && pushed.get(lot.id);
  if (!lot || !push || push.sequence <= lot.sequence) return false;
  return !["live", "paused"].includes(push.status) || (push.leader === lot.alias) !== (lot.standing === "leading");
}

/** @param {number} ms */
function askIn(ms) {
  if (performance.now() + ms >= dueAt) return;
  dueAt = performance.now() + ms;
  clearTimeout(timer);
  timer = setTimeout(ask, ms);
}

async function ask() {
  try {
    const reply = await fetch("/my/following", { redirect: "manual", signal: AbortSignal.timeout(10_000) });
    /** @type {{bidder: string, lots: Followed[]}} */
    const { bidder, lots } = await reply.json();
    if (bidder === who) take(lots);
  } catch {
    // The page says so itself when its connection or session is lost.
  }
  dueAt = Infinity;
  askIn([...followed.values()].some(isBehind) ? READS_LAG_MS : ASK_EVERY_MS);
}

/** @param {Followed[]} lots the open ones that they lead or are outbid on */
function take(lots) {
  followed = new Map(lots.map((lot) => [lot.id, lot]));
  const outbid = lots.filter((lot) => lot.standing === "outbid");
  for (const [id, line] of told) if (followed.get(id)?.standing !== "outbid") line.remove();
  for (const { id, name } of outbid) {
    const href = `/auctions/${id}`;
    if (led.has(id) && location.pathname !== href) told.set(id, alertOf(`You have been outbid on “${name}”`, href));
  }
  if (outbid.some((lot) => led.has(lot.id))) onLeadLost();
  led = new Set(lots.filter((lot) => lot.standing === "leading").map((lot) => lot.id));
  for (const count of all("#outbid-count", HTMLElement)) setText(count, outbid.length ? `${outbid.length} outbid` : "");
  alsoWatch(lots.slice(0, MOST_WATCHED).map((lot) => lot.id));
}
