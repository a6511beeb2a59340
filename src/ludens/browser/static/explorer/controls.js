// What the grid and the tree share.

import { element } from "../dom.js";

export const button = (text, onclick, more = {}) => element("button", { type: "button", onclick, ...more }, text);

// `key` tells the control again when its form is drawn anew.
export function field(key, label, value, typed, more = {}) {
  // An accent or a character that takes several keys would be cut short by a redraw.
  const oninput = (event) => event.isComposing || typed(event.target.value, key);
  const plain = { autocomplete: "off", autocapitalize: "off", spellcheck: false };
  const box = element("input", { value, oninput, "aria-label": label, "data-key": key, ...plain, ...more });
  box.addEventListener("compositionend", oninput);
  return box;
}

// Replace what is in a box, and leave the focus and the caret where they were.
export function redraw(box, ...children) {
  const { dataset, selectionStart, selectionEnd } = box.contains(document.activeElement) ? document.activeElement : {};
  const scrolled = box.querySelector(".scrolls")?.scrollLeft;
  box.replaceChildren(...children.flat().filter(Boolean));
  if (scrolled) box.querySelector(".scrolls")?.scrollTo(scrolled, 0);
  if (!dataset?.key) return;
  const again = box.querySelector(`[data-key="${CSS.escape(dataset.key)}"]`);
  if (!again) return box.querySelector("button, [aria-selected=true]")?.focus();
  again.focus({ preventScroll: true });
  if (typeof selectionStart === "number") again.setSelectionRange(selectionStart, selectionEnd);
}

let areNamesOpen = false;

export function names(sketch, edit, ...more) {
  const players = sketch.players.map((name, k) =>
    element("label", { className: `player-${k}` }, `Player ${k + 1}`,
      field(`player ${k}`, `Name of player ${k + 1}`, name, (text, key) => edit((own) => (own.players[k] = text), key))));
  const title = field("title", "Title", sketch.title, (text, key) => edit((own) => (own.title = text), key));
  return element("details", { open: areNamesOpen, ontoggle: ({ target }) => (areNamesOpen = target.open) },
    element("summary", { "data-key": "names" }, "Title and players"),
    element("div", { className: "fields" }, element("label", { className: "broad" }, "Title", title), players), more);
}
