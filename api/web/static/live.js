// Follows the auctions marked data-watch over one WebSocket. Prices and deadlines come straight from the pushes;
// anything that changes a page's words is left to the server.
import { all, setText } from "./dom.js";
import { localize, setClock } from "./format.js";
import { refresh, refreshIn } from "./refresh.js";
import { markFresh, markStale } from "./stale.js";

/**
 * @typedef {object} Progress
 * @property {string} id
 * @property {number} sequence
 * @property {string} server_time
 * @property {string} status
 * @property {number | null} price
 * @property {number} min_next_bid
 * @property {number | null} buy_now_price
 * @property {number} bid_count
 * @property {string | null} leader
 * @property {boolean | null} reserve_met
 * @property {string} ends_at
 * @property {number} extensions
 * @property {object | null} offer
 * @property {object | null} outcome
 * @property {object | null} purchase
 * @property {object | null} settlement
 * @property {object} [correction]
 * @property {string} [relisted_as]
 * @property {string} [title] only in a snapshot, and after an amendment
 */

const PROBE_MS = 5000;
const LEADER_WAIT_MS = 700;
const LONGEST_WAIT_MS = 15_000;

/** @type {Map<string, Progress>} */
const latest = new Map();
/** @type {Set<string>} */
let subscribed = new Set();
/** @type {WebSocket | null} */
let socket = null;
/** @type {string[]} */
let unseen = [];
let failures = 0;
let heard = false;
let heardAt = Date.now();

export function startWatching() {
  document.addEventListener("refreshed", () => {
    latest.forEach((auction) => paint(auction, true)); // The page may be older than a push.
    subscribe();
  });
  addEventListener("offline", drop);
  setInterval(probe, PROBE_MS);
  subscribe();
}

/**
 * Follows auctions that the page does not show. Their news comes as the event "pushed".
 * @param {string[]} ids
 */
export function alsoWatch(ids) {
  unseen = ids;
  subscribe();
}

function subscribe() {
  const shown = new Set([...all("[data-watch]", HTMLElement).map((element) => element.dataset.watch ?? ""), ...unseen]);
  if (!socket && failures === 0 && shown.size > 0) connect();
  if (socket?.readyState !== WebSocket.OPEN) return;
  const gone = [...subscribed].filter((id) => !shown.has(id));
  const added = [...shown].filter((id) => !subscribed.has(id));
  gone.forEach((id) => latest.delete(id));
  if (gone.length > 0) socket.send(JSON.stringify({ type: "unsubscribe", id: "gone", auction_ids: gone }));
  if (added.length > 0) socket.send(JSON.stringify({ type: "subscribe", id: "added", auction_ids: added }));
  subscribed = shown;
}

function connect() {
  socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}${document.body.dataset.bridge}/v1/watch`);
  heard = true;
  socket.onclose = drop;
  socket.onmessage = ({ data }) => receive(JSON.parse(data));
  socket.onopen = () => {
    if (failures > 0) refresh();
    failures = 0;
    subscribed = new Set();
    document.body.dataset.connection = "open";
    markFresh("socket");
    subscribe();
  };
}

/** A network can die without closing the socket, and a script sees no pings. So ask for an answer. */
function probe() {
  if (!heard) return drop();
  heard = false;
  if (socket?.readyState !== WebSocket.OPEN) return;
  socket.send(JSON.stringify({ type: "unsubscribe", id: "probe", auction_ids: [] }));
}

function drop() {
  if (!socket) return;
  socket.onclose = socket.onmessage = socket.onopen = null;
  socket.close();
  socket = null;
  latest.clear(); // After a restore, the next snapshots may have lower sequences.
  document.body.dataset.connection = "lost";
  markStale("socket", heardAt);
  setTimeout(connect, Math.min(5000, 250 * 2 ** failures++) * (0.5 + Math.random()));
}

/** @param {{type: string, id?: string, status?: number, auction?: Progress}} message */
function receive({ type, id, status, auction }) {
  [heard, heardAt] = [true, Date.now()];
  if (type === "error" && id === "added" && status !== 404) return drop();
  if (!auction) return;
  setClock(auction.server_time);
  const before = latest.get(auction.id);
  latest.set(auction.id, auction);
  document.dispatchEvent(new CustomEvent("pushed", { detail: auction }));
  const element = paint(auction);
  if (!element) return;
  if (!before || auction.title !== undefined) return refresh();
  if (outline(before) !== outline(auction)) return refresh();
  // The busier the auction, the longer its history waits, so that a crowd of pages stays cheap.
  const newBids = Math.max(1, auction.bid_count - before.bid_count);
  if (element.matches("[data-follow], :has([data-total-of])")) refreshIn(Math.min(LONGEST_WAIT_MS, 700 * newBids));
}

/** @param {Progress} a */
const outline = (a) => JSON.stringify([
  a.status, a.price === null, a.reserve_met, a.buy_now_price, a.extensions,
  a.offer, a.purchase, a.settlement, a.correction, a.relisted_as,
]);

/**
 * Returns the auction's element if the push is news to it.
 * @param {Progress} auction
 * @param {boolean} [again] after a refresh that came from a list which was behind
 */
function paint(auction, again) {
  const [element] = all(`[data-watch="${auction.id}"]`, HTMLElement);
  if (!element || Number(element.dataset.sequence) >= auction.sequence) return null;
  if (auction.price !== null) setValue(element, "[data-live=price] data", "value", auction.price);
  setValue(element, "[data-live=min_next_bid] :is(span > data, input)", "value", auction.min_next_bid);
  setValue(element, "[data-live=ends_at] time", "datetime", auction.ends_at);
  for (const total of all("[data-total-of]", HTMLElement, element)) { // Only the server works out charges.
    total.hidden = Number(total.dataset.totalOf) !== auction.min_next_bid;
  }
  const bids = `${auction.bid_count} bid${auction.bid_count === 1 ? "" : "s"}`;
  for (const count of all("[data-live=bid_count]", HTMLElement, element)) setText(count, bids);
  for (const cell of all("[data-live=leader]", HTMLElement, element)) {
    if (cell.dataset.leader === (auction.leader ?? "")) continue;
    setText(cell, auction.leader ?? "–");
    refreshIn(LEADER_WAIT_MS);
  }
  // Words that the push has made untrue are hidden until the server has new ones.
  const { status = auction.status, alias, leads } = element.dataset;
  if (status !== auction.status || (alias && leads !== String(auction.leader === alias) && !auction.outcome)) {
    refreshIn(again ? LEADER_WAIT_MS : 0);
    element.setAttribute("data-behind", "");
  }
  localize(element);
  return element;
}

/**
 * @param {Element} root
 * @param {string} selector
 * @param {string} attribute
 * @param {string | number} value
 */
function setValue(root, selector, attribute, value) {
  for (const element of root.querySelectorAll(selector)) element.setAttribute(attribute, String(value));
}
