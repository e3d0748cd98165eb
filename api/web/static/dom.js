// Finding elements with their types checked, and the page's messages.

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} kind
 * @param {ParentNode} [root]
 * @returns {T[]}
 */
export function all(selector, kind, root = document) {
  return [...root.querySelectorAll(selector)].flatMap((element) => (element instanceof kind ? [element] : []));
}

/**
 * Returns an element that the page is sure to have.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} kind
 * @param {ParentNode} [root]
 * @returns {T}
 */
export function one(selector, kind, root = document) {
  const element = root.querySelector(selector);
  if (!(element instanceof kind)) throw new Error(`the page has no ${selector}`);
  return element;
}

/**
 * Leaves equal text alone, so that a screen reader does not say it again.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @param {number} ms */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

let toastTimer = 0;

/** @param {string} message */
export function toast(message) {
  const line = one("#toast", HTMLElement);
  line.textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (line.textContent = ""), 7000);
}

/**
 * Shows a message that stays until it is dismissed, and only once however often it comes.
 * @param {string} message
 * @param {string} [href] where to deal with it
 */
export function alertOf(message, href) {
  const alerts = one("#alerts", HTMLElement);
  for (const earlier of [...alerts.children]) if (earlier.firstChild?.textContent === message) earlier.remove();
  const line = document.createElement("p");
  const text = Object.assign(document.createElement(href ? "a" : "span"), { textContent: message }, href && { href });
  const dismiss = Object.assign(document.createElement("button"), { className: "small", textContent: "Dismiss" });
  dismiss.onclick = () => line.remove();
  line.append(text, dismiss);
  alerts.append(line);
  return line;
}
