// Money and times in the reader's format, and countdowns on the server's clock.
import { all, setText } from "./dom.js";

/** @type {Map<string, Intl.NumberFormat>} */
const moneyFormats = new Map();

/**
 * @param {string} minor whole minor units, as text so that no size loses a digit
 * @param {DOMStringMap} unit with currency and digits
 */
export function formatMoney(minor, { currency = "XXX", digits = "0" }) {
  const decimals = { minimumFractionDigits: Number(digits), maximumFractionDigits: Number(digits) };
  const format = moneyFormats.get(currency) ??
    new Intl.NumberFormat(undefined, { style: "currency", currency, ...decimals });
  moneyFormats.set(currency, format);
  return format.format(/** @type {`${number}`} */ (`${minor}e-${digits}`));
}

/** @param {Intl.DateTimeFormatOptions} more */
const timeFormat = (more) =>
  new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short", hour: "numeric", minute: "2-digit", ...more });

/** @type {Record<string, Intl.DateTimeFormat>} */
const timeFormats = {
  short: timeFormat({}),
  seconds: timeFormat({ second: "2-digit" }),
  long: timeFormat({ year: "numeric", timeZoneName: "short" }),
  exact: timeFormat({ second: "2-digit", fractionalSecondDigits: 3, timeZoneName: "short" }),
};

/**
 * @param {string | number} time
 * @param {string} style one of timeFormats
 */
export const formatTime = (time, style) => timeFormats[style]?.format(new Date(time)) ?? "";

export const decimalMark = new Intl.NumberFormat(undefined, { numberingSystem: "latn" }).format(0.5)[1];

/**
 * Writes an amount from the server, such as 1.500, as the reader would type it.
 * @param {string} major
 */
export const asTyped = (major) => (decimalMark === "," ? major.replace(".", ",") : major);

let clockError = 0;

/**
 * Takes a reading of the server's clock, since the reader's own may be wrong.
 * @param {string} serverTime
 * @param {number} [ageMs] how long ago it arrived
 */
export function setClock(serverTime, ageMs = 0) {
  clockError = Date.parse(serverTime) + ageMs - Date.now();
}

/** @param {HTMLTimeElement} time */
function countDown(time) {
  const left = Math.max(0, Math.ceil((Date.parse(time.dateTime) - Date.now() - clockError) / 1000));
  const [days, hours, minutes] = [Math.floor(left / 86400), Math.floor(left / 3600) % 24, Math.floor(left / 60) % 60];
  const seconds = String(left % 60).padStart(2, "0");
  setText(time, days ? `${days}d ${hours}h` : hours ? `${hours}h ${minutes}m` : `${minutes}:${seconds}`);
  time.toggleAttribute("data-urgent", left <= 30);
}

/** @param {ParentNode} root */
export function localize(root) {
  for (const data of all("data[data-currency]", HTMLDataElement, root)) {
    setText(data, formatMoney(data.value, data.dataset));
  }
  for (const input of all("[data-type=money][value]", HTMLInputElement, root)) {
    input.defaultValue = asTyped(input.defaultValue);
  }
  for (const time of all("time[data-style]", HTMLTimeElement, root)) {
    const format = timeFormats[time.dataset.style ?? ""];
    if (format) setText(time, format.format(new Date(time.dateTime)));
    else countDown(time);
  }
}

export function startCountdowns() {
  setInterval(() => all("time[data-style=countdown]", HTMLTimeElement).forEach(countDown), 250);
}
