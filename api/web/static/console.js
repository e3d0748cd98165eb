// Starts what only the console has: its controls, the import, and the replay's slider.
import { fetchPage, openControl, startControl } from "./controls.js";
import { all, one } from "./dom.js";
import { startImport } from "./import.js";

document.addEventListener("click", (event) => {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  const dialog = link?.closest("dialog");
  if (link && "dialog" in link.dataset && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    if (event.detail <= 1) openControl(link);
  } else if (link && dialog && "cancels" in link.dataset) {
    event.preventDefault();
    if (!dialog.querySelector("[aria-busy]")) dialog.close();
  } else if (link && document.querySelector("#previewing") && /^\/(auctions|sales)\/./.test(link.pathname)) {
    link.pathname = `/console/preview${link.pathname}`; // A draft is not at its public address.
  }
});

/**
 * Shows the moment that the slider is at, and keeps it in the page's address. One request is on its way at a time.
 * @param {HTMLInputElement} slider
 */
async function replay(slider) {
  const moment = one("#moment", HTMLElement);
  if (moment.ariaBusy) return;
  moment.ariaBusy = "true";
  try {
    for (let shown = ""; shown !== slider.value;) {
      shown = slider.value;
      const { page, problem } = await fetchPage(`?sequence=${shown}`);
      if (problem) throw new Error(problem.detail);
      moment.replaceChildren(...one("#moment", HTMLElement, page).childNodes);
      history.replaceState(null, "", `?sequence=${shown}`);
    }
  } catch (error) {
    moment.textContent = `That moment could not be shown. ${error instanceof Error ? error.message : ""}`;
  }
  moment.ariaBusy = null;
}

for (const slider of all("#sequence", HTMLInputElement)) slider.oninput = () => replay(slider);
all("#control", HTMLFormElement).forEach(startControl);
all("#import", HTMLFormElement).forEach(startImport);
