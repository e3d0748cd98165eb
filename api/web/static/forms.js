// Forms with data-api are writes to the API. They may ask first (data-confirm), and then go on to a page (data-then)
// or say so (data-done).
import { one, sleep, toast } from "./dom.js";
import { clearFaults, showFailure, showProblem } from "./faults.js";
import { requestOf } from "./fields.js";
import { asTyped } from "./format.js";
import { refresh } from "./refresh.js";
import { send } from "./send.js";

// A bid can be answered, and the button show the next amount, between the two halves of a double click.
const DOUBLE_CLICK_MS = 600;

/** @type {Record<string, string>} */
const refusals = {
  AUCTION_CLOSED: "Bidding had closed when your bid arrived.",
  AUCTION_NOT_LIVE: "This lot is not taking bids just now.",
  SELLER_CANNOT_BID: "You cannot bid on your own lot.",
  BIDDER_BLOCKED: "Your account may not bid. Please contact the auctioneer.",
  BIDDER_NOT_APPROVED: "You need the auctioneer's approval to bid in this sale.",
  BUY_NOW_UNAVAILABLE: "This lot can no longer be bought at that price.",
  ALREADY_LEADING: "You are leading already.",
  MAXIMUM_NOT_RAISED: "A new maximum must be above your present one.",
  BID_TOO_LOW: "That is under the next bid. The price may just have moved.",
  BID_TOO_HIGH: "That is far above the price, so we took it for a slip. Please try a lower amount.",
  OVER_SPENDING_LIMIT: "That would take you over your spending limit for this sale.",
};

/** @param {HTMLFormElement} form */
export async function submitToAPI(form) {
  if (form.ariaBusy === "true") return;
  clearFaults(form);
  form.ariaBusy = "true";
  const doubleClickOver = sleep(DOUBLE_CLICK_MS);
  try {
    const { method, path, body, shown } = await requestOf(form);
    const [question, detail] = [fill(form.dataset.confirm, shown), fill(form.dataset.detail, shown)];
    if (!question || await confirm(question, detail)) finish(form, await send(method, path, body), shown);
  } catch (error) {
    showFailure(form, error);
  }
  if (!form.dataset.confirm) await doubleClickOver;
  form.ariaBusy = null;
}

/**
 * Puts the form's values in a sentence: {limit} is that field's, and {limit|no limit} has words for an empty one.
 * @param {string | undefined} sentence
 * @param {Record<string, string>} shown
 */
const fill = (sentence = "", shown) =>
  sentence.replace(/\{([\w.]+)(?:\|([^}]*))?\}/g, (slot, name, ifEmpty = "") =>
    (Object.hasOwn(shown, name) ? shown[name] || ifEmpty : slot));

/**
 * @param {string} question
 * @param {string} detail
 */
export async function confirm(question, detail) {
  one("#confirm-question", HTMLElement).textContent = question;
  one("#confirm-detail", HTMLElement).textContent = detail;
  const dialog = one("#confirm", HTMLDialogElement);
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  return dialog.returnValue === "yes";
}

/**
 * Tells the form's listeners of the reply, by the event "answered". One that prevents its default deals with it alone.
 * @param {HTMLFormElement} form
 * @param {Awaited<ReturnType<typeof send>>} reply
 * @param {Record<string, string>} shown
 */
function finish(form, reply, shown) {
  const { status, answer } = reply;
  if (!form.dispatchEvent(new CustomEvent("answered", { detail: reply, bubbles: true, cancelable: true }))) return;
  if (status < 300 && form.dataset.then) return location.assign(form.dataset.then.replace("{id}", answer.id ?? ""));
  refresh();
  if (status === 401) throw new Error("Your session has ended. Please sign in again.");
  const { accepted, leading, price, code = "" } = answer;
  if (accepted === false) throw new Error(refusals[code] ?? `Your bid was refused: ${code}.`);
  if (status >= 300) return showProblem(form, answer);
  form.reset();
  form.closest("dialog")?.close();
  if (accepted && price === null) toast("Your sealed bid is in.");
  else if (accepted) toast(leading ? "Your bid is in." : "Your bid is in, but another bidder's maximum still leads.");
  else toast(fill(form.dataset.done ?? "Done.", shown));
}

/**
 * Opens the dialog that a button names in data-opens, with the button's other data in the fields of the same names.
 * @param {HTMLElement} button
 */
export function openDialog(button) {
  const dialog = one(`dialog#${button.dataset.opens}`, HTMLDialogElement);
  const form = one("form", HTMLFormElement, dialog);
  form.reset();
  clearFaults(form);
  for (const [name, value = ""] of Object.entries(button.dataset)) {
    const field = form.elements.namedItem(name);
    if (!(field instanceof HTMLInputElement || field instanceof HTMLOutputElement)) continue;
    field.value = field.dataset.type === "money" ? asTyped(value) : value;
  }
  dialog.showModal();
}
