// All that the bid controls say. Amounts come in already formatted.

/** @type {Record<string, string>} */
const refusals = {
  AUCTION_CLOSED: "Bidding had closed when it arrived.",
  AUCTION_NOT_LIVE: "The lot is not taking bids just now.",
  SELLER_CANNOT_BID: "You cannot bid on your own lot.",
  BIDDER_BLOCKED: "Your account may not bid. Please contact the auctioneer.",
  BIDDER_NOT_APPROVED: "You need the auctioneer's approval to bid in this sale.",
  BUY_NOW_UNAVAILABLE: "The lot can no longer be bought at that price.",
  PROXY_NOT_ALLOWED: "This lot takes no maximum.",
  ALREADY_LEADING: "You are leading already.",
  MAXIMUM_NOT_RAISED: "A new maximum must be above your present one.",
  BID_TOO_LOW: "It was under the next bid.",
  BID_TOO_HIGH: "It is far above the price, so we took it for a slip.",
  OVER_SPENDING_LIMIT: "It would take you over your spending limit for this sale.",
  TOO_MANY_BIDS: "This lot can take no more bids from you.",
};

/** @typedef {{lot: string, amount?: string}} Subject a bid from an earlier page has no amount */

/** @param {Subject} bid */
const yourBid = ({ lot, amount }) => `Your bid${amount ? ` of ${amount}` : ""} on “${lot}”`;

export const words = {
  /** @param {string} amount */
  moved: (amount) => ({
    question: `Bid ${amount}?`,
    detail: "This button changed just before you pressed it, so nothing has been sent. A bid is binding.",
  }),
  /** @type {(amount: string, times: string, usual: string) => {warning: string, yes: string}} */
  huge: (amount, times, usual) => ({
    warning: `Check this figure. ${amount} is ${times} times ${usual}, and you could have to pay all of it.`,
    yes: `Yes, I mean ${amount}`,
  }),
  /** @type {(amount: string, limit: string, also?: string) => {warning: string, yes: string}} */
  overLimit: (amount, limit, also = "") => ({
    warning: `${amount} would take you over your limit of ${limit} in this sale, so expect a refusal. ${also}`.trim(),
    yes: "Send it anyway",
  }),
  /** @param {string} next */
  atLeast: (next) => ` must be at least ${next}`,
  /** @type {(bid: Subject, outbid: boolean) => string} */
  accepted: (bid, outbid) => `${yourBid(bid)} is in${outbid ? ", but another bidder's maximum still leads" : ""}.`,
  /** @type {(bid: Subject, code: string) => string} */
  refused: (bid, code) => `${yourBid(bid)} was refused. ${refusals[code] ?? "Your statement says why."}`,
  /** @param {Subject} bid */
  unanswered: (bid) => `${yourBid(bid)} has no answer yet. We are finding out what became of it; do not bid again.`,
  /** @param {Subject} bid */
  lost: (bid) => `${yourBid(bid)} never reached us, and was not placed. You may bid again.`,
  /** @param {Subject} bid */
  unsent: (bid) => `${yourBid(bid)} was not placed.`,
};
