// Says so when a page that keeps itself current no longer can, and greys what it shows.
import { one, setText } from "./dom.js";
import { formatTime } from "./format.js";

/**
 * When each source of news that has failed was last heard.
 * @type {Map<string, number>}
 */
const failing = new Map();

/**
 * @param {string} source
 * @param {number} heardAt
 */
export function markStale(source, heardAt) {
  failing.set(source, failing.get(source) ?? heardAt);
  show();
}

/** @param {string} source */
export function markFresh(source) {
  failing.delete(source);
  show();
}

function show() {
  const stale = failing.size > 0;
  const since = stale ? formatTime(Math.min(...failing.values()), "seconds") : "";
  document.body.toggleAttribute("data-stale", stale);
  setText(one("#connection", HTMLElement), since && `Connection lost. This is how things stood on ${since}. Retrying…`);
}
