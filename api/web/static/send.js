// Sends a write to the API so that it happens once, whatever the network does.
import { sleep, toast } from "./dom.js";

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
 * @param {string} method
 * @param {string} path
 * @param {string} body
 * @returns {Promise<{status: number, answer: Answer}>}
 */
export async function send(method, path, body) {
  const write = [method, path, body].join(" ");
  const key = unanswered.get(write) ?? newKey();
  unanswered.set(write, key);
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    try {
      const reply = await fetch(document.body.dataset.bridge + path, {
        method, body, headers: { "Content-Type": "application/json", "Idempotency-Key": key },
        signal: AbortSignal.timeout(ATTEMPT_MS),
      });
      if (reply.status < 500 && reply.status !== 429) {
        const text = await reply.text();
        unanswered.delete(write);
        const isJSON = text && reply.headers.get("Content-Type")?.includes("json");
        return { status: reply.status, answer: isJSON ? JSON.parse(text) : { detail: text } };
      }
    } catch {
      // It may or may not have arrived. The key makes another try safe.
    }
    toast("No answer yet. Trying again, which cannot count twice…");
    await sleep(Math.min(3000, 250 * 2 ** attempt));
  }
  throw new Error("The server did not answer, so this may or may not have gone through. It is safe to send it again.");
}
