// A press counts as consent only to a button that had held still: the same offer, in the same place.

const NOTICE_MS = 1200; // to see a change, and hold back a press that was already meant
const NOTICE_LEAP_MS = 5000; // when the amount has more than doubled

/** @typedef {{offer: string, amount: number, top: number, steadyAt: number}} Sighting */

/** @param {HTMLElement} element */
function topOf(element) {
  let top = 0; // Unlike a bounding box, this stays the same while the reader scrolls.
  for (let box = /** @type {Element | null} */ (element); box instanceof HTMLElement; box = box.offsetParent) {
    if (getComputedStyle(box).position === "fixed") break;
    top += box.offsetTop;
  }
  return top;
}

/**
 * Follows the forms under a root that bid in one press. It returns the test of the press that has just ended.
 * @param {HTMLElement} root
 * @param {string} selector
 * @returns {(form: HTMLFormElement) => boolean}
 */
export function watchSteadiness(root, selector) {
  /** @type {WeakMap<Element, Sighting>} */
  const seen = new WeakMap();
  let pressBegan = Infinity;

  /** @param {number} noticeMs */
  function look(noticeMs) {
    for (const form of /** @type {NodeListOf<HTMLFormElement>} */ (root.querySelectorAll(selector))) {
      const [button, before] = [form.querySelector("button"), seen.get(form)];
      const [amount, top] = [Number(form.querySelector("input")?.value), topOf(button ?? form)];
      const offer = [form.closest("[data-auction]")?.getAttribute("data-auction"), amount, button?.textContent].join();
      if (before?.offer === offer && Math.abs(before.top - top) < 4) continue;
      const wait = before && amount > 2 * before.amount ? NOTICE_LEAP_MS : noticeMs;
      const steadyAt = Math.max(before?.steadyAt ?? 0, wait && performance.now() + wait);
      seen.set(form, { offer, amount, top, steadyAt });
    }
  }

  look(0);
  new MutationObserver(() => look(NOTICE_MS)).observe(root, { subtree: true, childList: true, attributes: true });
  addEventListener("resize", () => look(0));
  // The event's own time, since a busy page may handle a press after a change that followed it.
  root.addEventListener("pointerdown", (event) => void (pressBegan = event.timeStamp), true);
  root.addEventListener("keydown", (event) => event.repeat || (pressBegan = event.timeStamp), true);
  root.addEventListener("click", () => setTimeout(() => (pressBegan = Infinity)), true);

  return (form) => {
    look(NOTICE_MS);
    // A button whose total is out of date hides it, and is then not all that the bidder must see.
    const whole = [...form.querySelectorAll("button *")].every((el) => getComputedStyle(el).visibility !== "hidden");
    return whole && (seen.get(form)?.steadyAt ?? Infinity) <= Math.min(pressBegan, performance.now());
  };
}
