// The one dialog in which a page asks before it acts.
import { one } from "./dom.js";

// A question that nobody expected cannot be answered by a second press at what was there before.
const READING_MS = 1000;

/**
 * @param {string} question
 * @param {string} detail
 * @param {{warning?: string, yes?: string, unexpected?: boolean}} [more] a warning sets it apart from the usual one
 */
export async function confirm(question, detail, { warning = "", yes = "Confirm", unexpected = false } = {}) {
  const dialog = one("#confirm", HTMLDialogElement);
  if (dialog.open) return false; // Its answer is to another question.
  one("#confirm-question", HTMLElement).textContent = question;
  one("#confirm-warning", HTMLElement).textContent = warning;
  one("#confirm-detail", HTMLElement).textContent = detail;
  const button = one("[value=yes]", HTMLButtonElement, dialog);
  Object.assign(button, { textContent: yes, disabled: unexpected || warning !== "" });
  const arming = setTimeout(() => (button.disabled = false), READING_MS);
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  clearTimeout(arming);
  return dialog.returnValue === "yes";
}
