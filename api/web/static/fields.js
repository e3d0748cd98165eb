// Turns a form into a request. A field's data-type says what the API wants of its text.
import { all } from "./dom.js";

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Field */
/** @typedef {string | number | boolean | string[] | {from: number, basis_points: number}[]} Value */

/**
 * Reads an amount in major units without passing it through a fraction.
 * @param {Field} field
 */
export function minorUnits(field) {
  const [unit] = all("input[data-digits], option[data-digits]:checked", HTMLElement, field.form ?? undefined);
  const digits = Number(unit?.dataset.digits);
  const minor = Number(`${field.value}e${digits}`);
  if (Number.isSafeInteger(minor)) return minor;
  throw new Error(`${field.value} is not an amount in this currency, which has ${digits} decimals.`);
}

/**
 * @param {Field} field
 * @returns {Value}
 */
function valueOf(field) {
  if (field instanceof HTMLInputElement && field.type === "checkbox") return field.checked;
  switch (field.dataset.type) {
    case "money": return minorUnits(field);
    case "number": return Number(field.value) * Number(field.dataset.scale ?? 1);
    case "instant": return new Date(field.value).toISOString();
    case "lines": return field.value.split("\n").map((line) => line.trim()).filter(Boolean);
    case "premium": return [{ from: 0, basis_points: Math.round(Number(field.value) * 100) }];
    default: return field.value.trim();
  }
}

/**
 * Reads data-api, such as "PUT /v1/bidders/{bidder}/block". Fields named in the path go there, and the rest that are
 * filled in make the body. A choice of the type "members" stands for several members of the body, as a JSON object.
 * @param {HTMLFormElement} form
 */
export function requestOf(form) {
  const [method = "", template = ""] = (form.dataset.api ?? "").split(" ");
  let path = template;
  /** @type {Record<string, Value>} */
  const body = {};
  for (const field of /** @type {NodeListOf<Field>} */ (form.querySelectorAll(":is(input, select, textarea)[name]"))) {
    const slot = `{${field.name}}`;
    if (template.includes(slot)) path = path.replace(slot, encodeURIComponent(field.value.trim()));
    else if (field.value === "") continue;
    else if (field.dataset.type === "members") Object.assign(body, JSON.parse(field.value));
    else body[field.name] = valueOf(field);
  }
  return { method, path, body: JSON.stringify(body) };
}
