// Starts what only a signed-in bidder's pages have.
import { startBidding } from "./bid/controls.js";
import { confirm } from "./confirm.js";
import { alertOf, all, one, toast } from "./dom.js";
import { showFailure, showProblem } from "./faults.js";
import { noteBid, startFollowing } from "./following.js";
import { localize } from "./format.js";
import { refresh } from "./refresh.js";
import { request, send } from "./send.js";
import { who } from "./session.js";

/** @type {Map<string, HTMLElement>} */
const messages = new Map();

/**
 * Returns null if the part cannot be had.
 * @param {string} path
 * @param {RequestInit} [how]
 */
async function fetchPart(path, how) {
  const reply = await fetch(path, { ...how, redirect: "manual", signal: AbortSignal.timeout(5000) }).catch(() => null);
  if (!reply?.ok) return null;
  const part = new DOMParser().parseFromString(await reply.text(), "text/html");
  localize(part);
  return part.body;
}

let accountTimer = 0;

/** Shows the bidder's approval and what is left of their limit, or nothing while that cannot be had. */
async function showSaleAccount() {
  const [place] = all("#sale-account", HTMLElement);
  if (!place) return;
  const account = await fetchPart(`/my/sales/${place.dataset.sale}`);
  place.replaceChildren(...account?.childNodes ?? []);
  clearTimeout(accountTimer);
  accountTimer = setTimeout(showSaleAccount, account ? 60_000 : 10_000);
}

/** @type {import("./bid/controls.js").Host} */
const host = {
  bidder: who, request, confirm,
  async costOf(auction, amount) {
    const selector = `[data-auction="${auction}"][data-charged]`;
    if (!document.querySelector(selector)) return "";
    const exempt = String(document.querySelector("[data-tax-exempt]") !== null);
    const body = new URLSearchParams({ amount: String(amount), exempt });
    const cost = await fetchPart(`/auctions/${auction}/cost`, { method: "POST", body });
    if (!cost) throw new Error("We could not work out your total, so nothing was sent. Please try again.");
    return cost.textContent ?? "";
  },
  spendingLimit() {
    const [shown] = all("#sale-account [data-limit]", HTMLElement);
    return shown ? { whole: Number(shown.dataset.limit), left: Number(shown.dataset.left) } : null;
  },
  tell(auction, message, stays) {
    messages.get(auction)?.remove();
    toast(stays ? "" : message);
    if (stays) messages.set(auction, alertOf(message));
  },
  decided(auction, leading) {
    refresh();
    noteBid(auction, leading);
    showSaleAccount();
  },
};

/** @param {HTMLFormElement} form */
async function decline(form) {
  const { declines, confirm: question = "", detail = "" } = form.dataset;
  if (!await confirm(question, detail, { yes: "Decline" })) return;
  const { status, answer } = await send("POST", `/v1/auctions/${declines}/offer/decline`, "{}");
  if (status < 300) toast("You declined the offer.");
  else showProblem(form, answer);
  refresh();
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || !form.dataset.declines) return;
  event.preventDefault();
  decline(form).catch((error) => showFailure(form, error));
});

startBidding(one("#main", HTMLElement), host);
startFollowing(showSaleAccount);
showSaleAccount();
