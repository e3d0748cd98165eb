// Sends a bid, and finds out what became of it whatever the network does. Until that is known the bid is kept in the
// browser's storage, so that the next page goes on asking. Its amount is not kept, since a maximum is secret.

const RESEND_MS = 15_000; // After this the bidder may have changed their mind, so the bid is only looked for.
const IN_FLIGHT_MS = 12_000; // A node holds a bid for up to 8 s while it looks for the auction's owner.

/**
 * A bid as the API decided it, or the problem for which it did not.
 * @typedef {object} Answer
 * @property {boolean} [accepted]
 * @property {boolean} [leading]
 * @property {number | null} [price]
 * @property {string} [code]
 * @property {string} [detail]
 * @property {(Answer & {idempotency_key?: string})[]} [bids] in a statement
 */

/**
 * Makes one attempt, and throws if no answer comes.
 * @typedef {(method: string, path: string, body?: string, key?: string) => Promise<{status: number, answer: Answer}>}
 *   Request
 */

/** @typedef {{key: string, auction: string, lot: string, triedAt: number}} Unanswered */

/** @param {number} attempt */
const pause = (attempt) => new Promise((resolve) => setTimeout(resolve, Math.min(3000, 250 * 2 ** attempt)));

/**
 * Storage can be full or switched off. The page that sent the bid finds out all the same.
 * @template T
 * @param {() => T} use
 */
function ifStorageWorks(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}

export class Courier {
  /**
   * @param {Request} request
   * @param {string} bidder
   */
  constructor(request, bidder) {
    this.request = request;
    this.prefix = `outcry unanswered ${bidder} `;
  }

  /** @returns {Unanswered[]} the bids that earlier pages left */
  unanswered() {
    return (ifStorageWorks(() => Object.entries(localStorage)) ?? [])
      .flatMap(([name, bid]) => (name.startsWith(this.prefix) ? [JSON.parse(bid)] : []));
  }

  /**
   * Returns null if the bid never arrived.
   * @param {{auction: string, lot: string, route: string, body: object}} order
   * @param {() => void} onSilence called when an attempt has had no answer
   */
  async send({ auction, lot, route, body }, onSilence) {
    const bid = { key: crypto.getRandomValues(new Uint32Array(4)).join("-"), auction, lot, triedAt: 0 };
    const path = `/v1/auctions/${auction}/${route}`;
    for (let attempt = 0, began = Date.now(); Date.now() - began < RESEND_MS; attempt++) {
      this.#keep(bid);
      const reply = await this.request("POST", path, JSON.stringify(body), bid.key).catch(() => null);
      // A problem, such as an ended session, says nothing of an attempt that went before it.
      if (reply && (attempt === 0 || reply.answer.accepted !== undefined)) return this.#settle(bid, reply.answer);
      this.#keep(bid);
      onSilence();
      if (reply) break;
      await pause(attempt);
    }
    return this.find(bid);
  }

  /**
   * Looks in the bidder's statement until that can tell. Returns null if the bid never arrived.
   * @param {Unanswered} bid
   */
  async find(bid) {
    for (let attempt = 0; ; attempt++) {
      const landed = Date.now() - bid.triedAt > IN_FLIGHT_MS;
      const reply = await this.request("GET", `/v1/auctions/${bid.auction}/explain`).catch(() => null);
      const found = reply?.answer.bids?.find((decided) => decided.idempotency_key === bid.key);
      if (found) return this.#settle(bid, { accepted: found.accepted, code: found.code });
      if (landed && (reply?.status === 200 || reply?.status === 404)) return this.#settle(bid, null);
      await pause(attempt);
    }
  }

  /** @param {Unanswered} bid */
  #keep(bid) {
    bid.triedAt = Date.now();
    ifStorageWorks(() => localStorage.setItem(this.prefix + bid.key, JSON.stringify(bid)));
  }

  /**
   * @param {Unanswered} bid
   * @param {Answer | null} answer
   */
  #settle(bid, answer) {
    ifStorageWorks(() => localStorage.removeItem(this.prefix + bid.key));
    return answer;
  }
}
