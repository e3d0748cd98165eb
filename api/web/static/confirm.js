// The one dialog in which a page asks before it acts.
import { one } from "./dom.js";

/**
 * @param {string} question
 * @param {string} detail
 * @param {{warning?: string, yes?: string}} [more] a warning sets the dialog apart from the usual one
 */
export async function confirm(question, detail, { warning = "", yes = "Confirm" } = {}) {
  const dialog = one("#confirm", HTMLDialogElement);
  if (dialog.open) return false; // Its answer is to another question.
  one("#confirm-question", HTMLElement).textContent = question;
  one("#confirm-warning", HTMLElement).textContent = warning;
  one("#confirm-detail", HTMLElement).textContent = detail;
  one("[value=yes]", HTMLElement, dialog).textContent = yes;
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  return dialog.returnValue === "yes";
}
