// The console's import. Each choice previews the sheet again, and saving sends the very request that was previewed.
import { fetchPage } from "./controls.js";
import { all, one, toast } from "./dom.js";
import { morph } from "./morph.js";
import { refresh } from "./refresh.js";

/**
 * What is kept for the next sheet with the same headings.
 * @typedef {object} Choices
 * @property {Record<string, string>} columns how to read each, by its position
 * @property {Record<string, string>} options the form's fields, by name
 */

/** @typedef {{sheet: ArrayBuffer, query: URLSearchParams}} Upload */

const TYPING_MS = 400;

class Importer {
  /** @type {ArrayBuffer | undefined} The bytes as they were chosen, whatever has happened to the file since. */
  sheet;
  /** @type {Upload | undefined} What the report on the page is about. */
  previewed;
  /** @type {Choices["columns"]} */
  columns = {};
  /** The key under which the choices for this sheet's headings are kept, once those are known. */
  layout = "";
  /** Whether a choice has been made since the latest preview was asked for. */
  outdated = false;
  timer = 0;

  /** @param {HTMLFormElement} form */
  constructor(form) {
    this.form = form;
    this.report = one("#import-report", HTMLElement, form);
    this.recalled = one("#import-recalled", HTMLElement, form);
  }

  options() {
    return Object.fromEntries([...new FormData(this.form)].map(([name, value]) => [name, String(value)]));
  }

  /** @param {File | undefined} file */
  async open(file) {
    if (!file) return;
    this.sheet = await file.arrayBuffer();
    [this.columns, this.layout, this.recalled.hidden] = [{}, "", true];
    this.previewIn(0);
  }

  /** @param {EventTarget | null} field */
  choose(field) {
    if (field instanceof HTMLInputElement && field.type === "file") return;
    if (field instanceof HTMLSelectElement && field.dataset.column) this.columns[field.dataset.column] = field.value;
    const choices = { columns: this.columns, options: this.options() };
    if (this.layout) localStorage.setItem(this.layout, JSON.stringify(choices));
    this.previewIn(TYPING_MS);
  }

  /** @param {Choices} choices */
  adopt({ columns, options }) {
    this.columns = columns;
    for (const field of /** @type {NodeListOf<HTMLInputElement>} */ (this.form.querySelectorAll("[name]"))) {
      field.value = options[field.name] ?? "";
    }
    this.previewIn(0);
  }

  /** Offers the choices that were last made for the headings in the report. */
  recall() {
    const headings = all("[data-heading]", HTMLElement, this.report).map((row) => row.dataset.heading);
    if (this.layout || !headings.length) return;
    this.layout = `import ${JSON.stringify(headings)}`;
    const kept = localStorage.getItem(this.layout);
    this.recalled.hidden = !kept;
    if (kept) this.adopt(JSON.parse(kept));
  }

  forget() {
    localStorage.removeItem(this.layout);
    this.recalled.hidden = true;
    this.adopt({ columns: {}, options: {} });
  }

  /** @param {number} ms */
  previewIn(ms) {
    this.outdated = true;
    this.showChoices();
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.preview(), ms);
  }

  showChoices() {
    for (const save of all("[data-step=save]", HTMLButtonElement, this.report)) save.disabled = this.outdated;
    for (const picker of all("[data-column]", HTMLSelectElement, this.report)) {
      const chosen = this.columns[picker.dataset.column ?? ""];
      const options = [...picker.options];
      const shown = options.find(({ value }) => value === chosen) ?? options.find((option) => option.defaultSelected);
      if (shown && !shown.selected) shown.selected = true;
    }
  }

  async preview() {
    if (!this.sheet) return;
    if (this.form.ariaBusy) return this.previewIn(TYPING_MS);
    const map = Object.entries(this.columns).map(([position, target]) => `#${position}:${target}`).join();
    const upload = { sheet: this.sheet, query: new URLSearchParams({ ...this.options(), map }) };
    this.outdated = false;
    if (!(await this.send(upload))) return;
    this.previewed = upload;
    if (upload.sheet === this.sheet) this.recall();
    this.showChoices();
  }

  /** @param {string} token */
  async save(token) {
    if (!this.previewed || this.form.ariaBusy) return;
    const { sheet, query } = this.previewed;
    await this.send({ sheet, query: new URLSearchParams([...query, ["preview", token]]) });
    refresh();
  }

  /**
   * @param {Upload} upload
   * @returns {Promise<boolean>} whether the report was replaced
   */
  async send({ sheet, query }) {
    this.form.ariaBusy = "true";
    try {
      const { page, problem } = await fetchPage(`${this.form.action}?${query}`, { method: "POST", body: sheet });
      if (problem) throw new Error(problem.detail);
      const fresh = /** @type {Element} */ (this.report.cloneNode());
      fresh.append(...page.body.childNodes);
      morph(this.report, fresh); // A picker may be open, or being typed in.
      return true;
    } catch (error) {
      toast(error instanceof Error ? error.message : String(error));
      return false;
    } finally {
      this.form.ariaBusy = null;
    }
  }
}

/** @param {HTMLFormElement} form */
export function startImport(form) {
  const importer = new Importer(form);
  form.oninput = ({ target }) => importer.choose(target);
  form.onsubmit = (event) => event.preventDefault();
  form.onclick = ({ target }) => {
    const { step, preview = "" } = target instanceof HTMLButtonElement ? target.dataset : {};
    if (step === "save") importer.save(preview);
    else if (step === "forget") importer.forget();
    else if (step === "preview") importer.previewIn(0);
  };
  takeFiles(one(".drop", HTMLElement, form), (file) => importer.open(file));
}

/**
 * @param {HTMLElement} zone
 * @param {(file: File | undefined) => void} take
 */
function takeFiles(zone, take) {
  const input = one("input", HTMLInputElement, zone);
  input.onclick = () => void (input.value = ""); // or choosing a corrected file of the same name would go unnoticed
  input.onchange = () => take(input.files?.[0]);
  zone.ondragleave = () => zone.removeAttribute("data-over");
  zone.ondragover = (event) => {
    event.preventDefault();
    zone.setAttribute("data-over", "");
  };
  zone.ondrop = (event) => {
    event.preventDefault();
    zone.removeAttribute("data-over");
    input.files = event.dataTransfer?.files ?? null;
    take(input.files?.[0]);
  };
}
