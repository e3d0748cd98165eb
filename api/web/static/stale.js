// Says so when a page that keeps itself current no longer can, and greys what it shows.
import { one, setText } from "./dom.js";
import { formatTime } from "./format.js";

/**
 * When each source of news that has failed was last heard.
 * @type {Map<string, {heardAt: number, cause: string}>}
 */
const failing = new Map();

/**
 * @param {string} source
 * @param {number} heardAt
 * @param {string} [cause]
 */
export function markStale(source, heardAt, cause = "Connection lost, retrying") {
  if (!failing.has(source)) failing.set(source, { heardAt, cause });
  show();
}

/** @param {string} source */
export function markFresh(source) {
  failing.delete(source);
  show();
}

function show() {
  const [oldest] = [...failing.values()].sort((a, b) => a.heardAt - b.heardAt);
  document.body.toggleAttribute("data-stale", Boolean(oldest));
  const message = oldest && `${oldest.cause}. This is how things stood on ${formatTime(oldest.heardAt, "seconds")}.`;
  setText(one("#connection", HTMLElement), message ?? "");
}
