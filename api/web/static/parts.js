// Forms with data-part fill one element with what the server renders for them: a replay, a verdict, a sheet's diff.
import { alertOf, all, one } from "./dom.js";
import { localize } from "./format.js";
import { refresh } from "./refresh.js";

/**
 * Forms that changed while their request was on its way, as a slider does.
 * @type {WeakSet<HTMLFormElement>}
 */
const stale = new WeakSet();

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} [submitter]
 */
export async function loadPart(form, submitter) {
  if (form.ariaBusy === "true") {
    if (!submitter) stale.add(form);
    return;
  }
  form.ariaBusy = "true";
  await fetchPart(form, submitter).catch((/** @type {Error} */ error) => alertOf(error.message));
  form.ariaBusy = null;
  if (stale.delete(form)) await loadPart(form);
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} [submitter]
 */
async function fetchPart(form, submitter) {
  const query = new URLSearchParams([...new FormData(form, submitter)].map(([name, value]) => [name, String(value)]));
  const file = form.querySelector("input[type=file]") && sheets.get(form);
  if (file === undefined) return;
  const reply = await fetch(`${form.action}?${query}`, file ? { method: "POST", body: file } : {});
  if (reply.redirected) return location.reload(); // The session has ended.
  const part = new DOMParser().parseFromString(await reply.text(), "text/html");
  if (!reply.ok) throw new Error(part.querySelector("#problem")?.textContent ?? `The server answered ${reply.status}.`);
  localize(part);
  one(`#${form.dataset.part}`, HTMLElement).replaceChildren(...part.body.childNodes);
  if (file && submitter) refresh();
}

/**
 * The bytes of each form's sheet as they were chosen, so that what is saved is what was previewed.
 * @type {WeakMap<HTMLFormElement, ArrayBuffer>}
 */
const sheets = new WeakMap();

/**
 * @param {HTMLFormElement} form
 * @param {File | undefined} file
 */
async function preview(form, file) {
  if (!file) return;
  sheets.set(form, await file.arrayBuffer());
  await loadPart(form);
}

export function startParts() {
  document.addEventListener("input", ({ target }) => {
    const slides = target instanceof HTMLInputElement && target.type === "range";
    if ((slides || target instanceof HTMLSelectElement) && target.form?.dataset.part) loadPart(target.form);
  });
  for (const zone of all(".drop", HTMLElement)) {
    const input = one("input", HTMLInputElement, zone);
    const form = /** @type {HTMLFormElement} */ (input.form);
    input.onclick = () => void (input.value = ""); // or choosing a corrected file of the same name would go unnoticed
    input.onchange = () => preview(form, input.files?.[0]);
    zone.ondragleave = () => zone.removeAttribute("data-over");
    zone.ondragover = (event) => {
      event.preventDefault();
      zone.setAttribute("data-over", "");
    };
    zone.ondrop = (event) => {
      event.preventDefault();
      zone.removeAttribute("data-over");
      input.files = event.dataTransfer?.files ?? null;
      preview(form, input.files?.[0]);
    };
  }
}
