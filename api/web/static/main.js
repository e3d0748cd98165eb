// Starts the scripts of every page. Each finds its work by data attributes in the templates.
import { all, one } from "./dom.js";
import { startFaults } from "./faults.js";
import { localize, setClock, startCountdowns } from "./format.js";
import { startWatching } from "./live.js";
import { keepFresh } from "./refresh.js";
import { watchSession } from "./session.js";

document.addEventListener("click", (event) => {
  const button = event.target instanceof Element ? event.target.closest("button") : null;
  if (!button) return;
  if (event.detail > 1) event.preventDefault(); // the second half of a double click
  else if ("print" in button.dataset) print();
});

// A key that is held down presses once.
document.addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter" && !(event.target instanceof HTMLTextAreaElement)) event.preventDefault();
});

// A picture that does not load gives way to its plate.
document.addEventListener("error", ({ target }) => {
  if (target instanceof HTMLImageElement && target.closest(".plate")) target.remove();
}, true);
for (const image of all(".plate img", HTMLImageElement)) {
  if (image.complete && image.currentSrc && !image.naturalWidth) image.remove();
}

/** The demo's links bring its key in the fragment, which no server or proxy sees. */
function takeKeyFromLink() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (!key) return;
  history.replaceState(null, "", location.pathname + location.search);
  for (const input of all("#sign-in [name=key]", HTMLInputElement)) {
    input.value = key;
    input.form?.submit();
  }
}

const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
setClock(one("#main", HTMLElement).dataset.now ?? "", performance.now() - (navigation?.responseStart ?? 0));
const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
for (const input of all("[data-own-zone]", HTMLInputElement)) input.value ||= timeZone;
localize(document);
startFaults();
startCountdowns();
startWatching();
keepFresh();
watchSession();
takeKeyFromLink();
document.body.dataset.ready = "";
