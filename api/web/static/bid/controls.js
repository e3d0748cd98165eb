// The forms that bind a bidder. Each has data-bid, its route, and lies in an element whose data describe the lot. One
// with data-confirm always asks first; one without bids in one press, if it held still. All that this folder needs of
// the page around it is a Host.
import { clearFaults, FieldFault, showFailure } from "../faults.js";
import { minorUnits } from "../fields.js";
import { formatMoney } from "../format.js";
import { Courier } from "./fate.js";
import { watchSteadiness } from "./steady.js";
import { words } from "./words.js";

/**
 * @typedef {object} Host
 * @property {string} bidder
 * @property {import("./fate.js").Request} request
 * @property {typeof import("../confirm.js").confirm} confirm
 * @property {(auction: string, amount: number) => Promise<string>} costOf says what is added to an amount, if anything
 * @property {() => {whole: number, left: number} | null} spendingLimit the one that the page shows, if any
 * @property {(auction: string, message: string, stays: boolean) => void} tell replaces the last message about a lot
 * @property {(auction: string, leading: boolean) => void} decided
 */

const HUGE = 10; // times what the lot is thought to cost
const DOUBLE_CLICK_MS = 600;

/**
 * @param {HTMLElement} root
 * @param {Host} host
 */
export function startBidding(root, host) {
  const courier = new Courier(host.request, host.bidder);
  const heldStill = watchSteadiness(root, "form[data-bid]:not([data-confirm])");
  /**
   * Lots that take no other bid, because one is being asked about or is on its way.
   * @type {Set<string>}
   */
  const busy = new Set();

  /**
   * @param {string} auction
   * @param {() => Promise<void>} work
   */
  async function alone(auction, work) {
    const forms = [...root.querySelectorAll(`[data-auction="${auction}"] form[data-bid]`)];
    busy.add(auction);
    for (const form of forms) form.ariaBusy = "true";
    await Promise.all([work(), new Promise((resolve) => setTimeout(resolve, DOUBLE_CLICK_MS))]);
    for (const form of forms) form.ariaBusy = null;
    busy.delete(auction);
  }

  root.addEventListener("submit", (event) => {
    const form = event.target;
    if (!(form instanceof HTMLFormElement) || !form.dataset.bid) return;
    event.preventDefault();
    const { dataset } = /** @type {HTMLElement} */ (form.closest("[data-auction]"));
    const [lot, auction, steady] = [{ ...dataset }, dataset.auction ?? "", heldStill(form)];
    if (busy.has(auction) || form.querySelector("[aria-disabled=true]")) return;
    clearFaults(form);
    alone(auction, () => bid(form, lot, steady, host, courier).catch((error) => showFailure(form, error)));
  });

  for (const earlier of courier.unanswered()) {
    host.tell(earlier.auction, words.unanswered(earlier), true);
    alone(earlier.auction, async () => report(host, earlier, await courier.find(earlier), true));
  }
}

/**
 * The amount is read once, at the press. Whatever happens to the page after that, no other is asked about or sent.
 * @param {HTMLFormElement} form
 * @param {DOMStringMap} lot
 * @param {boolean} steady
 * @param {Host} host
 * @param {Courier} courier
 */
async function bid(form, lot, steady, host, courier) {
  const field = /** @type {HTMLInputElement} */ (form.querySelector("input"));
  const [{ name }, { bid: route = "", confirm, detail = "" }] = [field, form.dataset];
  const typed = field.type !== "hidden";
  const minor = typed ? await minorUnits(field) : Number(field.value);
  const money = (/** @type {number | string} */ figure) => formatMoney(String(figure), lot);
  if (typed && minor < Number(field.dataset.least)) {
    throw new FieldFault(field, words.atLeast(money(field.dataset.least ?? 0)));
  }
  const amount = money(minor);
  const subject = { auction: lot.auction ?? "", lot: lot.name ?? "", amount };
  if (confirm || !steady) {
    const asked = confirm ? { question: confirm.replace("{amount}", () => amount), detail } : words.moved(amount);
    const times = Math.floor(minor / Number(lot.usual));
    const huge = typed && times >= HUGE ? words.huge(amount, times.toLocaleString(), money(lot.usual ?? 0)) : null;
    // The page's figure may be out of date, so it warns and leaves the refusal to the server.
    const limit = host.spendingLimit();
    const over = limit && minor * Number(lot.quantity) > limit.left + Number(lot.committed);
    const more = over ? words.overLimit(amount, money(limit.whole), huge?.warning) : huge;
    const cost = await host.costOf(subject.auction, minor);
    const terms = `${subject.lot}. ${asked.detail} ${cost}`;
    if (!await host.confirm(asked.question, terms, { ...more, unexpected: !confirm })) return;
  }
  let silent = false;
  host.tell(subject.auction, "", false);
  const answer = await courier.send({ ...subject, route, body: { [name]: minor } }, () => {
    if (!silent) host.tell(subject.auction, words.unanswered(subject), true);
    silent = true;
  });
  if (answer?.accepted && typed) field.value = "";
  report(host, subject, answer, silent);
}

/**
 * @param {Host} host
 * @param {{auction: string} & import("./words.js").Subject} bid
 * @param {import("./fate.js").Answer | null} answer
 * @param {boolean} late an answer that the bidder has had to wait for stays until it is read
 */
function report(host, bid, answer, late) {
  const { accepted, leading, price, code = "", detail = "" } = answer ?? {};
  if (!answer) host.tell(bid.auction, words.lost(bid), true);
  else if (accepted) host.tell(bid.auction, words.accepted(bid, leading === false && price !== null), late);
  else if (accepted === false) host.tell(bid.auction, words.refused(bid, code), true);
  else host.tell(bid.auction, `${words.unsent(bid)} ${detail.replace(/^./, (first) => first.toUpperCase())}.`, true);
  host.decided(bid.auction, leading === true);
}
