// Turns a control's form into a request. A field's data-type is its kind, which says what the API wants of its text.
import { FieldFault, fieldsOf } from "./faults.js";
import { basisPoints, minorUnits, readField, readers } from "./fields.js";

/** @typedef {import("./faults.js").Field} Field */
/** @typedef {import("./fields.js").Value} Value */

/** @type {[RegExp, number][]} */
const units = [
  [/^ms$/, 1], [/^s(ec(ond)?s?)?$/, 1000], [/^m(in(ute)?s?)?$/, 60_000], [/^h((ou)?rs?)?$/, 3_600_000],
  [/^d(ays?)?$/, 86_400_000], [/^w(eeks?)?$/, 604_800_000],
];

/** @param {Field} field */
function span(field) {
  const [, figure, name = ""] = /^([-+]?\d+(?:[.,]\d\d?)?)\s*([a-z]*)$/.exec(field.value.trim().toLowerCase()) ?? [];
  const unit = figure === "0" ? 0 : units.find(([spelling]) => spelling.test(name))?.[1];
  if (!figure || unit === undefined) throw new FieldFault(field, " must be a number and a unit, such as 15 minutes");
  return Math.round(Number(figure.replace(",", ".")) * unit);
}

/** @param {Field} field */
function wholeNumber(field, text = field.value) {
  if (!/^\d{1,15}$/.test(text.trim())) throw new FieldFault(field, `: “${text}” is not a whole number in digits`);
  return Number(text);
}

/** @param {string} text */
const linesOf = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);

/**
 * Reads lines such as "20% from 1000".
 * @param {string} member of a tier, which holds the first figure
 * @param {(field: Field, text: string) => number | Promise<number>} read
 * @returns {(field: Field) => Promise<Value>}
 */
const tiers = (member, read) => (field) => Promise.all(linesOf(field.value).map(async (line) => {
  const [figure = "", ...from] = line.split(/\s+from\s+/i);
  return { from: from.length ? await minorUnits(field, from.join(" ")) : 0, [member]: await read(field, figure) };
}));

/**
 * The API merges pairs, so only the lines that changed are sent, and a removed one with an empty value.
 * @param {Field} field
 */
function pairs(field) {
  const [before, after] = [linesOf(/** @type {HTMLTextAreaElement} */ (field).defaultValue), linesOf(field.value)];
  const split = (/** @type {string} */ line) => {
    const [, name, value] = /^(.+?):\s(.*)$/.exec(line) ?? /^(.+?):(.*)$/.exec(line) ?? [];
    if (!name) throw new FieldFault(field, `: “${line}” needs a name, a colon and a value`);
    return [name.trim(), value?.trim()];
  };
  return Object.fromEntries([
    ...before.filter((line) => !after.includes(line)).map((line) => [split(line)[0], ""]),
    ...after.filter((line) => !before.includes(line)).map(split),
  ]);
}

Object.assign(readers, {
  span, pairs, number: wholeNumber, yesno: (/** @type {Field} */ field) => field.value === "true",
  numbers: (/** @type {Field} */ field) => field.value.trim().split(/[\s,;]+/).map((text) => wholeNumber(field, text)),
  lines: (/** @type {Field} */ field) => linesOf(field.value),
  tiers: tiers("basis_points", basisPoints), steps: tiers("step", minorUnits),
});

/**
 * What the API takes to mean "none", for a field that an edit has emptied.
 * @type {Record<string, Value>}
 */
const none = { text: "", prose: "", money: 0, percent: 0, lines: [], tiers: [], json: {} };

/** @param {Field} field */
function changed(field) {
  if (field instanceof HTMLSelectElement) {
    return field.selectedIndex !== Math.max(0, [...field.options].findIndex((option) => option.defaultSelected));
  }
  if (field instanceof HTMLInputElement && field.type === "checkbox") return field.checked !== field.defaultChecked;
  return field.type === "hidden" || field.value !== field.defaultValue;
}

/**
 * Returns null for a field that is not sent.
 * @param {Field} field
 * @param {Field[]} fields of the whole form
 * @param {boolean} edits
 */
async function valueOf(field, fields, edits) {
  const kind = field.dataset.type ?? "";
  // The API merges the members of rules, and replaces any other object or list whole.
  const whole = (/** @type {Field} */ { name }) => (name.startsWith("rules.") ? name : name.split(".")[0]);
  const together = fields.filter((other) => whole(other) === whole(field));
  if (edits && !together.some(changed)) return null;
  if (kind === "checks") return together.filter((box) => box.matches(":checked")).map((box) => box.value);
  const value = await readField(field);
  if (value === null && field.required && field.type !== "radio") throw new FieldFault(field, " is required");
  if (value !== null || !edits || !kind) return value;
  if (kind === "pairs") return pairs(field);
  if (!(kind in none)) throw new FieldFault(field, " can be changed, but not removed");
  return none[kind] ?? null;
}

/**
 * @param {Record<string, Value>} body
 * @param {string[]} path in which 0 leads into a list
 * @param {Value} value
 */
function put(body, [first = "", ...rest], value) {
  if (rest.length === 0) body[first] = value;
  else put(/** @type {Record<string, Value>} */ (body[first] ??= rest[0] === "0" ? [] : {}), rest, value);
}

/**
 * Reads data-request, such as "PUT /v1/bidders/{bidder_id}/block". A field that the path names goes there, and the
 * others that are filled in make the body. With data-changes, those that were changed do.
 * @param {HTMLFormElement} form
 */
export async function requestOf(form) {
  const [method = "", template = ""] = (form.dataset.request ?? "").split(" ");
  const fields = fieldsOf(form).filter((field) => !field.matches("[type=radio]:not(:checked)"));
  /** @type {Record<string, Value>} */
  const body = {};
  const slots = new URLSearchParams();
  for (const field of fields) {
    const value = await valueOf(field, fields, "changes" in form.dataset);
    if (!template.includes(`{${field.name}}`)) {
      if (value !== null) put(body, field.name.split("."), value);
    } else if (/^\.+$|\//.test(String(value))) {
      throw new FieldFault(field, " must be an id, which has no slash and is not just dots");
    } else slots.set(field.name, String(value));
  }
  const path = template.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(slots.get(name) ?? ""));
  return { method, path, body: JSON.stringify(body), slots };
}
