// Sends a write to the API so that it happens once, whatever the network does.
import { sleep, toast } from "./dom.js";
import { checkSession, who } from "./session.js";

/**
 * A decision, a problem or the thing that was written.
 * @typedef {object} Answer
 * @property {string} [id]
 * @property {boolean} [accepted]
 * @property {boolean} [leading]
 * @property {number | null} [price]
 * @property {string} [code]
 * @property {string} [detail]
 * @property {{field?: string, message: string}[]} [errors]
 */

const ATTEMPTS = 12;
const ATTEMPT_MS = 10_000;

/**
 * Each write keeps its idempotency key until it is answered, so that sending it again by hand is a retry too.
 * @type {Map<string, string>}
 */
const unanswered = new Map();

const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/**
 * Makes one attempt, as the visitor for whom the page was made. It throws if that may be worth repeating.
 * @param {string} method
 * @param {string} path
 * @param {string} [body]
 * @param {string} [key]
 * @returns {Promise<{status: number, answer: Answer}>}
 */
export async function request(method, path, body, key) {
  const headers = { "Content-Type": "application/json", "X-Signed-In-As": who, ...(key && { "Idempotency-Key": key }) };
  const signal = AbortSignal.timeout(ATTEMPT_MS);
  const reply = await fetch(document.body.dataset.bridge + path, { method, body, headers, signal });
  const [{ status }, text] = [reply, await reply.text()];
  /** @type {Answer} */
  const answer = text && reply.headers.get("Content-Type")?.includes("json") ? JSON.parse(text) : { detail: text };
  if (status >= 500 || answer.code === "RATE_LIMITED") throw new Error(`status ${status}`);
  if (status === 401) answer.detail = "your session has ended";
  if (status === 401 || answer.code === "SESSION_CHANGED") checkSession();
  return { status, answer };
}

/**
 * @param {string} method
 * @param {string} path
 * @param {string} body
 */
export async function send(method, path, body) {
  const write = [method, path, body].join(" ");
  const key = unanswered.get(write) ?? newKey();
  unanswered.set(write, key);
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const reply = await request(method, path, body, key).catch(() => null); // The key makes another try safe.
    if (reply) {
      unanswered.delete(write);
      return reply;
    }
    toast("No answer yet. Trying again, which cannot count twice…");
    await sleep(Math.min(3000, 250 * 2 ** attempt));
  }
  throw new Error("The server did not answer, so this may or may not have gone through. It is safe to send it again.");
}
