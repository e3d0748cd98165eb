// Reads a field. Its data-type says what the API wants of its text.
import { FieldFault } from "./faults.js";
import { readAmount, unitOf } from "./money.js";

/** @typedef {import("./faults.js").Field} Field */
/** @typedef {string | number | boolean | null | object} Value */

/** @param {Field} field */
export async function minorUnits(field, text = field.value) {
  const { minor, problem } = await readAmount(text, unitOf(field));
  if (problem) throw new FieldFault(field, `: ${problem}`);
  return minor;
}

/** @param {Field} field */
export function basisPoints(field, text = field.value) {
  const [, whole, fraction = ""] = /^(\d{1,3})(?:[.,](\d{1,2}))?\s*%?$/.exec(text.trim()) ?? [];
  if (whole === undefined) throw new FieldFault(field, " must be a percentage with at most two decimals, such as 12.5");
  return Number(whole + fraction.padEnd(2, "0"));
}

/** @param {Field} field */
function parsedJSON(field) {
  try {
    return /** @type {Value} */ (JSON.parse(field.value));
  } catch {
    throw new FieldFault(field, " must be JSON");
  }
}

/**
 * How each data-type is read. A page's own script may add to these.
 * @type {Record<string, (field: Field) => Value | Promise<Value>>}
 */
export const readers = {
  money: minorUnits,
  percent: basisPoints,
  instant: (field) => new Date(field.value).toISOString(),
  json: parsedJSON,
};

/**
 * Returns null for an empty field.
 * @param {Field} field
 */
export async function readField(field) {
  if (field instanceof HTMLInputElement && field.type === "checkbox") return field.checked;
  if (field.value.trim() === "") return null;
  return readers[field.dataset.type ?? ""]?.(field) ?? field.value.trim();
}
