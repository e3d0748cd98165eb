// The money field. The server reads its text by the rules of a lot sheet, so that those are written once.
import { all } from "./dom.js";
import { decimalMark } from "./format.js";

/**
 * Returns the currency and digits of a field: its own, or else those that are chosen in its form.
 * @param {HTMLElement} field
 */
export function unitOf(field) {
  const chosen = "input[data-currency]:not([data-type]), option[data-currency]:checked";
  return (field.dataset.currency ? field : all(chosen, HTMLElement, field.closest("form") ?? field)[0])?.dataset ?? {};
}

/**
 * @param {string} text
 * @param {DOMStringMap} unit
 * @returns {Promise<{minor: number, problem?: string}>}
 */
export async function readAmount(text, { currency = "" }) {
  const body = new URLSearchParams({ text, currency, locale: decimalMark === "," ? "de" : "en" });
  try {
    const signal = AbortSignal.timeout(10_000);
    const read = await (await fetch(new URL("/amount", import.meta.url), { method: "POST", body, signal })).json();
    return Number.isSafeInteger(read.minor) ? read : { minor: 0, problem: `“${text}” is too large` };
  } catch {
    throw new Error("The server cannot be reached, so nothing was sent. Please try again.");
  }
}
