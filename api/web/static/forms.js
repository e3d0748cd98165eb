// Forms with data-api are writes to the API. They may ask first (data-confirm), and then go on to a page (data-then)
// or say so (data-done).
import { all, one, sleep, toast } from "./dom.js";
import { minorUnits, requestOf } from "./fields.js";
import { formatMoney } from "./format.js";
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
  const [problem] = all("[data-problem]", HTMLElement, form);
  problem?.replaceChildren();
  form.ariaBusy = "true";
  const doubleClickOver = sleep(DOUBLE_CLICK_MS);
  try {
    const { method, path, body } = requestOf(form);
    if (await confirmed(form)) finish(form, await send(method, path, body));
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error);
    if (problem) problem.textContent = message;
    else toast(message);
  }
  if (!form.dataset.confirm) await doubleClickOver;
  form.ariaBusy = null;
}

/**
 * @param {HTMLFormElement} form
 * @returns {Promise<boolean>}
 */
async function confirmed(form) {
  if (!form.dataset.confirm) return true;
  const [money] = all("[data-type=money]", HTMLInputElement, form);
  const amount = money ? formatMoney(String(minorUnits(money)), money.dataset) : "";
  one("#confirm-question", HTMLElement).textContent = form.dataset.confirm.replace("{amount}", () => amount);
  one("#confirm-detail", HTMLElement).textContent = form.dataset.detail ?? "";
  const dialog = one("#confirm", HTMLDialogElement);
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  return dialog.returnValue === "yes";
}

/**
 * @param {HTMLFormElement} form
 * @param {Awaited<ReturnType<typeof send>>} reply
 */
function finish(form, { status, answer }) {
  if (status < 300 && form.dataset.then) return location.assign(form.dataset.then.replace("{id}", answer.id ?? ""));
  refresh();
  if (status === 401) throw new Error("Your session has ended. Please sign in again.");
  const { accepted, leading, price, code = "", detail } = answer;
  if (accepted === false) throw new Error(refusals[code] ?? `Your bid was refused: ${code}.`);
  if (status >= 300) throw new Error((detail || `status ${status}`).replace(/^./, (first) => first.toUpperCase()));
  form.reset();
  form.closest("dialog")?.close();
  if (accepted && price === null) toast("Your sealed bid is in.");
  else if (accepted) toast(leading ? "Your bid is in." : "Your bid is in, but another bidder's maximum still leads.");
  else toast(form.dataset.done ?? "Done.");
}

/**
 * Opens the dialog that a button names in data-opens, with the button's other data in the fields of the same names.
 * @param {HTMLElement} button
 */
export function openDialog(button) {
  const dialog = one(`dialog#${button.dataset.opens}`, HTMLDialogElement);
  const form = one("form", HTMLFormElement, dialog);
  form.reset();
  form.querySelector("[data-problem]")?.replaceChildren();
  for (const [name, value = ""] of Object.entries(button.dataset)) {
    const field = form.elements.namedItem(name);
    if (field instanceof HTMLInputElement || field instanceof HTMLOutputElement) field.value = value;
  }
  dialog.showModal();
}
