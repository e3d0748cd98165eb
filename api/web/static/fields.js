// Turns a form into a request. A field's data-type says what the API wants of its text.
import { FieldFault, fieldsOf } from "./faults.js";
import { formatMoney, formatTime } from "./format.js";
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
  premium: (field) => [{ from: 0, basis_points: basisPoints(field) }],
  number: (field) => Math.round(Number(field.value) * Number(field.dataset.scale ?? 1)),
  instant: (field) => new Date(field.value).toISOString(),
  lines: (field) => field.value.split("\n").map((line) => line.trim()).filter(Boolean),
  json: parsedJSON,
  members: parsedJSON,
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

/**
 * Says a value back to the person who gave it, as it was understood.
 * @param {Field} field
 * @param {Value} value
 */
function inWords(field, value) {
  if (value === null) return "";
  if (field.dataset.type === "money") return formatMoney(String(value), unitOf(field));
  if (field.dataset.type === "instant") return formatTime(String(value), "long");
  return field instanceof HTMLSelectElement ? field.selectedOptions[0]?.text ?? "" : field.value.trim();
}

/** @param {Field} field */
function changed(field) {
  if (field instanceof HTMLSelectElement) {
    return field.selectedIndex !== Math.max(0, [...field.options].findIndex((option) => option.defaultSelected));
  }
  if (field instanceof HTMLInputElement && field.type === "checkbox") return field.checked !== field.defaultChecked;
  return field.type === "hidden" || field.value !== field.defaultValue;
}

/**
 * @param {Record<string, Value>} body
 * @param {string} name in which a dot leads into an object
 * @param {Value} value
 */
function put(body, name, value) {
  const [first = "", ...rest] = name.split(".");
  if (rest.length === 0) body[first] = value;
  else put(/** @type {Record<string, Value>} */ (body[first] ??= {}), rest.join("."), value);
}

/**
 * Reads data-api, such as "PUT /v1/bidders/{bidder}/block". Fields named in the path go there, and the rest that are
 * filled in make the body. With data-changes, those that were changed do, and an emptied one is null. A choice of the
 * type "members" stands for several members of the body, as a JSON object.
 * @param {HTMLFormElement} form
 */
export async function requestOf(form) {
  const [method = "", template = ""] = (form.dataset.api ?? "").split(" ");
  let path = template;
  /** @type {Record<string, Value>} */
  const body = {};
  /** @type {Record<string, string>} */
  const shown = {};
  for (const field of fieldsOf(form).filter((field) => !field.matches(":disabled, [type=radio]:not(:checked)"))) {
    const [slot, value] = [`{${field.name}}`, await readField(field)];
    shown[field.name] = inWords(field, value);
    if (value === null && field.required) throw new FieldFault(field, " is required");
    if (template.includes(slot)) path = path.replace(slot, () => segmentOf(field));
    else if ("changes" in form.dataset ? !changed(field) : value === null) continue;
    else if (field.dataset.type === "members") Object.assign(body, value);
    else put(body, field.name, value);
  }
  return { method, path, body: JSON.stringify(body), shown };
}

/** @param {Field} field */
function segmentOf(field) {
  const text = field.value.trim();
  if (/^\.{0,2}$|\//.test(text)) throw new FieldFault(field, " must be an id, which has no slash and is not just dots");
  return encodeURIComponent(text);
}
