// Runs the console's controls. The server renders each form, and a review of what its request would do. A request is
// sent only if a review made just before is the one that the person has seen.
import { alertOf, all, one, sleep, toast } from "./dom.js";
import { clearFaults, showFailure, showProblem } from "./faults.js";
import { asTyped, localize } from "./format.js";
import { refresh } from "./refresh.js";
import { requestOf } from "./request.js";
import { send } from "./send.js";

// A review that has just appeared cannot be confirmed by the press that was meant for what stood there before.
const READING_MS = 600;

/**
 * Each form's review as the server wrote it, while that is on the page.
 * @type {WeakMap<HTMLFormElement, string>}
 */
const seen = new WeakMap();

/**
 * @param {string} url
 * @param {RequestInit} [init]
 * @returns {Promise<{html: string, page: Document, problem?: import("./send.js").Answer}>}
 */
export async function fetchPage(url, init) {
  const reply = await fetch(url, { ...init, signal: AbortSignal.timeout(120_000) }).catch(() => {
    throw new Error("The server cannot be reached, so nothing was sent. Please try again.");
  });
  if (reply.redirected) location.reload(); // The session has ended.
  const html = await reply.text();
  const page = new DOMParser().parseFromString(html, "text/html");
  localize(page);
  if (reply.ok) return { html, page };
  const detail = page.querySelector("#problem")?.textContent ?? "The server could not answer. Please try again.";
  return { html, page, problem: reply.headers.get("Content-Type")?.includes("json") ? JSON.parse(html) : { detail } };
}

/** @param {HTMLAnchorElement} link */
export async function openControl(link) {
  try {
    const { page, problem } = await fetchPage(link.href);
    if (problem) throw new Error(problem.detail);
    if (document.querySelector("dialog[open]")) return;
    const dialog = document.createElement("dialog");
    dialog.setAttribute("aria-labelledby", "control-title");
    dialog.append(one("#control", HTMLFormElement, page));
    dialog.onclose = () => dialog.remove();
    dialog.oncancel = (event) => void (dialog.querySelector("[aria-busy]") && event.preventDefault());
    document.body.append(dialog);
    dialog.showModal();
    all("input:not([type=hidden]), select, textarea", HTMLElement, dialog)[0]?.focus();
    await startControl(one("form", HTMLFormElement, dialog));
  } catch (error) {
    alertOf(error instanceof Error ? error.message : String(error));
    refresh();
  }
}

/** @param {HTMLFormElement} form */
export async function startControl(form) {
  for (const input of all("[data-instant]:not([data-instant=''])", HTMLInputElement, form)) {
    const time = new Date(input.dataset.instant ?? "");
    input.defaultValue = new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
  }
  for (const tiers of all("[data-type=tiers], [data-type=steps]", HTMLTextAreaElement, form)) {
    tiers.defaultValue = tiers.defaultValue.replace(/\d\.\d/g, asTyped);
  }
  for (const zone of all("[name=time_zone]", HTMLInputElement, form)) {
    zone.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
  }
  form.oninput = ({ target }) => target instanceof HTMLElement && !("aside" in target.dataset) && showReview(form);
  form.onsubmit = (event) => {
    event.preventDefault();
    busily(form, () => advance(form));
  };
  if (!("asks" in form.dataset)) await busily(form, () => review(form, { body: "{}", slots: new URLSearchParams() }));
}

/**
 * @param {HTMLFormElement} form
 * @param {() => Promise<unknown>} work
 */
async function busily(form, work) {
  if (form.ariaBusy) return;
  clearFaults(form);
  form.ariaBusy = "true";
  await work().catch((error) => showFailure(form, error));
  form.ariaBusy = null;
}

/**
 * Without a review it takes away the one that is shown.
 * @param {HTMLFormElement} form
 * @param {{html: string, page: Document}} [fresh]
 */
function showReview(form, fresh) {
  const outdated = fresh && seen.has(form);
  one("#renewed", HTMLElement, form).textContent =
    outdated ? "Something has changed since you looked, so nothing was done. This is what would happen now." : "";
  one("#review", HTMLElement, form).replaceChildren(...fresh?.page.body.childNodes ?? []);
  const ready = fresh && !form.querySelector("[data-blocks]");
  one("#go", HTMLElement, form).textContent = ready ? form.dataset.go ?? "" : "Review";
  for (const reason of all("[data-needed]", HTMLInputElement, form)) reason.required = Boolean(ready);
  if (fresh) seen.set(form, fresh.html);
  else seen.delete(form);
}

/**
 * Reports whether the request would still do what the person has seen. If not, it shows what it would do.
 * @param {HTMLFormElement} form
 * @param {{body: string, slots: URLSearchParams}} request
 */
async function review(form, { body, slots }) {
  const url = new URL(form.action);
  slots.forEach((value, name) => url.searchParams.set(name, value));
  const fresh = await fetchPage(url.href, { method: "POST", body });
  if (fresh.problem) {
    showReview(form);
    showProblem(form, fresh.problem);
    return false;
  }
  if (fresh.html === seen.get(form)) return !form.querySelector("[data-blocks]");
  const asked = seen.has(form) || "asks" in form.dataset;
  showReview(form, fresh);
  if (asked) {
    one("#review", HTMLElement, form).scrollIntoView({ block: "nearest" });
    one("#review", HTMLElement, form).focus({ preventScroll: true });
    await sleep(READING_MS);
  }
  return false;
}

/** @param {HTMLFormElement} form */
async function advance(form) {
  const request = await requestOf(form);
  if (!await review(form, request)) return;
  const { status, answer } = await send(request.method, request.path, request.body);
  if (status < 300) return finish(form, answer);
  refresh();
  if (answer.code === "PREVIEW_STALE" || answer.code === "TOTAL_MISMATCH") {
    if (!await review(form, request)) return;
  }
  if (answer.accepted !== false) return showProblem(form, answer);
  throw new Error(`The bid was refused, and that is on record: ${answer.code?.toLowerCase().replaceAll("_", " ")}.`);
}

/**
 * @param {HTMLFormElement} form
 * @param {import("./send.js").Answer} answer
 */
function finish(form, answer) {
  const { items, ...members } = /** @type {{items?: object[]}} */ (answer);
  const made = /** @type {Record<string, unknown>} */ (items?.[0] ?? members);
  const filled = (text = "") => text.replace(/\{(\w+)\}/g, (_, name) => String(made[name]));
  const { then, back = "", done, reveals } = form.dataset;
  const dialog = form.closest("dialog");
  if (then || !dialog && !reveals) {
    form.inert = true; // A press while the next page loads would make another.
    return location.assign(filled(then) || back);
  }
  refresh();
  if (reveals) {
    form.replaceChildren(one("template", HTMLTemplateElement, form).content);
    Object.assign(one("#secret", HTMLTextAreaElement, form), { value: made[reveals] }).select();
    return one("#secret", HTMLElement, form).focus();
  }
  dialog?.close();
  const outbid = answer.accepted && !answer.leading && answer.price !== null;
  toast(filled(done) + (outbid ? " Another bidder's maximum still leads." : ""));
}
