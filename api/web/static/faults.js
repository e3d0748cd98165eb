// Shows what is wrong with a form at the field that it concerns, in its label's words, until that field is changed.
import { alertOf, all } from "./dom.js";
import { formatMoney, formatTime } from "./format.js";
import { unitOf } from "./money.js";

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Field */

/** What a field's own text gave, before anything was sent. Its message continues the field's label. */
export class FieldFault extends Error {
  /**
   * @param {Field} field
   * @param {string} message
   */
  constructor(field, message) {
    super(message);
    this.field = field;
  }
}

/** @param {ParentNode} form */
export const fieldsOf = (form) =>
  /** @type {Field[]} */ ([...form.querySelectorAll(":is(input, select, textarea)[name]")]);

/**
 * Returns a label's words up to its first aside: "Reserve, if any" is "Reserve". data-label overrides them.
 * @param {Field} field
 */
function labelOf(field) {
  const written = [...field.labels?.[0]?.childNodes ?? []].find((node) => node.textContent?.trim() && node !== field);
  const label = field.dataset.label ?? written?.textContent ?? field.ariaLabel ?? field.name.replaceAll("_", " ");
  return label.trim().split(/,|\. | \(/)[0] ?? "";
}

/**
 * Finds the field that the API's name, such as premium[0].basis_points, stands for.
 * @param {HTMLFormElement} form
 * @param {string} name
 */
function fieldFor(form, name) {
  const names = [name.replace("[0].", ".0."), name, name.replace(/\[.*/, ""), name.replace(/_id$/, "")];
  const seen = fieldsOf(form).filter((field) => field.type !== "hidden");
  return names.map((wanted) => seen.find((field) => field.name === wanted)).find(Boolean);
}

/** @type {[RegExp, string][]} */
const machineWords = [
  [/^expected number >= /, "must be at least "],
  [/^expected number > /, "must be above "],
  [/^expected number <= /, "must be at most "],
  [/^expected (?:array )?length >= 1$/, "is required"],
  [/^expected length <= (\d+)/, "must have at most $1 characters"],
  [/^expected array length <= (\d+)/, "must have at most $1 entries"],
  [/^expected integer/, "must be a whole number"],
  [/^expected value to be one of /, "must be one of "],
  [/^expected string to be RFC 4122 uuid.*/, "is not an id that Outcry gave out"],
  [/^expected string to be RFC 3339.*/, "must be a date and a time"],
  [/1 to (\d+) of A-Z a-z 0-9/, "up to $1 letters or digits with no space; it may also have"],
  [/the server's time is/, "it is now"],
];

/**
 * Turns the API's message into people's words: labels for fields' names, local times, and figures as they are typed.
 * @param {HTMLFormElement} form
 * @param {string} message
 * @param {Field} [field]
 */
function reword(form, message, field) {
  const named = (/** @type {string} */ name) => {
    const other = fieldFor(form, name);
    return other ? `“${labelOf(other)}”` : name.replace(/^rules\.|_ms$/g, "").replaceAll("_", " ");
  };
  return machineWords.reduce((text, [machine, plain]) => text.replace(machine, plain), message)
    .replace(/(?<=at least |at most |above |from |\d to )-?\d+(?=$| to \d)/g, (figure) => asFigureOf(field, figure))
    .replace(/\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)/g, (time) => formatTime(time, "long"))
    .replace(/(?<![\w"“/])(rules\.)?[a-z]+(_[a-z]+)+(?![\w"”/])|(?<=(after|before) )(from|until)$/g, named);
}

/**
 * @param {Field | undefined} field
 * @param {string} figure as the API counts
 */
function asFigureOf(field, figure) {
  const { type, scale } = field?.dataset ?? {};
  if (field && type === "money") return formatMoney(figure, unitOf(field));
  if (type === "span") return `${(Number(figure) / 60_000).toLocaleString()} minutes`;
  if (type === "percent" || type === "tiers") return `${Number(figure) / 100}%`;
  return (Number(figure) / Number(scale ?? 1)).toLocaleString();
}

/** @param {string} text */
const sentence = (text) => text.replace(/^./, (first) => first.toUpperCase()).replace(/(?<![.!?])$/, ".");

let faults = 0;

/**
 * @param {Field} field
 * @param {string} text
 */
function showAt(field, text) {
  clearFault(field);
  const fault = document.createElement("span");
  Object.assign(fault, { id: `fault-${++faults}`, className: "fault", role: "alert", textContent: sentence(text) });
  fault.dataset.local = "";
  (field.closest(".joined") ?? field).after(fault);
  field.ariaInvalid = "true";
  field.setAttribute("aria-errormessage", fault.id);
  field.closest("details")?.setAttribute("open", "");
  all("[aria-invalid=true]", HTMLElement, field.form ?? field)[0]?.focus();
}

/** @param {Element} field */
function clearFault(field) {
  if (!field.ariaInvalid) return;
  document.getElementById(field.getAttribute("aria-errormessage") ?? "")?.remove();
  field.removeAttribute("aria-errormessage");
  field.ariaInvalid = null;
}

/** @param {HTMLFormElement} form */
export function clearFaults(form) {
  fieldsOf(form).forEach(clearFault);
  form.querySelector("[data-problem]")?.replaceChildren();
}

/**
 * Shows what concerns no one field: in the form's data-problem if it is still to be seen, or else over the page.
 * @param {HTMLFormElement} form
 * @param {string} text
 */
function showInForm(form, text) {
  const place = form.querySelector("[data-problem]");
  if (place && form.checkVisibility()) place.append(sentence(text), " ");
  else alertOf(sentence(text));
}

/**
 * @param {HTMLFormElement} form
 * @param {unknown} error as it was thrown
 */
export function showFailure(form, error) {
  if (error instanceof FieldFault) showAt(error.field, `${labelOf(error.field)}${error.message}`);
  else showInForm(form, error instanceof Error ? error.message : String(error));
}

/**
 * @param {HTMLFormElement} form
 * @param {import("./send.js").Answer} problem as the API gave it
 */
export function showProblem(form, { code, detail = "The server refused this", errors = [] }) {
  if (errors.length === 0) showInForm(form, reword(form, detail));
  for (const { field: name = "", message } of errors) {
    const field = fieldFor(form, name);
    const subject = field ? labelOf(field) : reword(form, name);
    const text = `${code === "VALIDATION" ? subject : ""} ${reword(form, message, field)}`.trim();
    if (field) showAt(field, text);
    else showInForm(form, text);
  }
}

export function startFaults() {
  // The browser's own bubble would be gone in a few seconds.
  document.addEventListener("invalid", (event) => {
    const field = /** @type {Field} */ (event.target);
    event.preventDefault();
    showAt(field, labelOf(field) + (field.validity.valueMissing ? " is required" : `: ${field.validationMessage}`));
  }, true);
  document.addEventListener("input", ({ target }) => target instanceof Element && clearFault(target));
  placeServersFaults();
  document.addEventListener("refreshed", placeServersFaults);
}

function placeServersFaults() {
  for (const fault of all("form [data-fault]", HTMLElement)) {
    const errors = [{ field: fault.dataset.fault, message: fault.textContent ?? "" }];
    showProblem(/** @type {HTMLFormElement} */ (fault.closest("form")), { code: "VALIDATION", errors });
    fault.remove();
  }
}
