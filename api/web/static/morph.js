// Makes the page match a fresh copy of itself, keeping the focus, what was typed and the scroll positions.

/**
 * @param {Element} old
 * @param {Element} fresh
 */
export function morph(old, fresh) {
  if (old.hasAttribute("data-keep") || old.isEqualNode(fresh)) return;
  copyAttributes(old, fresh);
  const children = [...fresh.childNodes];
  const wanted = new Set(children.map(idOf));
  const gone = [...old.children].filter((node) => idOf(node) && !wanted.has(idOf(node)) && !isLocal(node));
  for (const node of gone) node.remove();

  let place = old.firstChild;
  for (const child of children) {
    while (place && isLocal(place)) place = place.nextSibling;
    const match = findMatch(place, child);
    if (!match) {
      old.insertBefore(child, place);
      continue;
    }
    place = bringTo(place, match);
    if (match instanceof Element && child instanceof Element) morph(match, child);
    else if (match.nodeValue !== child.nodeValue) match.nodeValue = child.nodeValue;
  }
  while (place) {
    const next = place.nextSibling;
    if (!isLocal(place)) place.remove();
    place = next;
  }
}

/** @param {Node} node */
const idOf = (node) => (node instanceof Element && node.getAttribute("id")) || "";

/**
 * What the scripts added, such as a field's fault, is in no fresh copy and stays.
 * @param {Node} node
 */
const isLocal = (node) => node instanceof Element && node.hasAttribute("data-local");

const LOCAL_ATTRIBUTES = ["aria-busy", "aria-invalid", "aria-errormessage"];

/**
 * Text matches only in place, and an element matches the next of its name and id.
 * @param {ChildNode | null} from
 * @param {Node} fresh
 */
function findMatch(from, fresh) {
  for (let node = from; node; node = fresh instanceof Element ? node.nextSibling : null) {
    if (node.nodeName === fresh.nodeName && idOf(node) === idOf(fresh)) return node;
  }
  return null;
}

/**
 * Moves what stands before the match behind it, since moving the match would take its focus. Returns the next place.
 * @param {ChildNode | null} place
 * @param {ChildNode} match
 */
function bringTo(place, match) {
  const passed = [];
  for (let node = place; node && node !== match; node = node.nextSibling) passed.push(node);
  match.after(...passed);
  return match.nextSibling;
}

/**
 * @param {Element} old
 * @param {Element} fresh
 */
function copyAttributes(old, fresh) {
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && !LOCAL_ATTRIBUTES.includes(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) === value) continue;
    old.setAttribute(name, value);
    if (name === "value" && old instanceof HTMLInputElement) old.value = value;
  }
}
