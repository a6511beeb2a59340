// The explorer. Each edit changes the one game in the store, and the server gives back its other forms.

import { byId, element } from "../dom.js";
import { clearAnswers, leaveStale, markStale, showAnswer, start } from "./answers.js";
import { setUpGallery } from "./gallery.js";
import { drawGrid } from "./grid.js";
import { describe, openPanels, refreshPanels } from "./panels.js";
import { isTable } from "./sketch.js";
import { drawSliders } from "./sliders.js";
import * as store from "./store.js";
import { drawTree, forgetChoice } from "./tree.js";
import { cancelAll, run } from "./work.js";

const { state } = store;
const TYPING_PAUSE = 80, DRAG_PATIENCE = 250;
// What the server last said of the game. It is `current` until the next edit.
let known = {}, timer;
// While the first answer is awaited: when it was asked for, and whether a slider has moved since.
let awaited = null;

const sketch = () => (Array.isArray(state.game.sketch?.nodes) ? state.game.sketch : known.forms?.sketch);

function enter() {
  cancelAll();
  clearTimeout(timer);
  byId("gallery").hidden = Boolean(state.game);
  byId("explorer").hidden = !state.game;
  document.title = "ludens";
  if (!state.game) return;
  known = { text: state.game.text };
  byId("title").textContent = state.game.file ?? "A game";
  forgetChoice();
  clearAnswers();
  openPanels();
  scrollTo(0, 0);
  update();
  byId("title").focus();
}

function begin(game, screen) {
  store.begin(game, screen);
  enter();
}

function change(game, control, pause = 0) {
  store.change(game, control);
  update(pause);
}

function update(pause = 0) {
  cancelAll();
  clearTimeout(timer);
  markStale();
  describe(null);
  known.current = false;
  awaited = null;
  drawEditor();
  if (pause) timer = setTimeout(solve, pause);
  else solve();
}

async function solve() {
  const heard = { parameters: known.parameters, text: known.text };
  let ending = "";
  byId("again").hidden = true;
  awaited = { since: performance.now() };
  const isLatest = await run("answers", { start: start() }, (event) => {
    if (event.part) {
      showAnswer(event);
      if (awaited?.isOvertaken) update();
      else awaited = null;
      return;
    }
    if (event.stopped) return (ending = "stopped");
    if (event.error || event.kinds) ending = "waiting for the game";
    Object.assign(heard, event, { current: true });
    if (!event.forms && !ending) return;
    // A slider that goes too far leaves the last table in view.
    known = { ...(state.game.name && !heard.forms ? { ...known, kinds: null } : {}), ...heard };
    if (event.forms) {
      known.error = "";
      byId("title").textContent = event.forms.title || state.game.file || "A game";
      document.title = `${byId("title").textContent} · ludens`;
      describe(event.forms, event.text);
    }
    drawEditor();
  });
  if (!isLatest) return;
  if (awaited?.isOvertaken) return update();
  awaited = null;
  leaveStale(ending || "stopped");
  byId("again").hidden = ending !== "stopped";
  if (!ending) refreshPanels();
}

function editSketch(edit, control) {
  const edited = structuredClone(sketch());
  edit(edited);
  // The catalogue spells with a hyphen what a formula spells with an underscore.
  const values = Object.entries(state.game.values ?? {}).map(([name, value]) => [name.replaceAll("-", "_"), value]);
  change({ sketch: edited, values: Object.fromEntries(values) }, control, control && TYPING_PAUSE);
}

function setParameter(name, value) {
  const values = { ...state.game.values, [name]: value };
  if (!value) delete values[name];
  store.change({ ...state.game, values }, `parameter ${name}`);
  if (!awaited) return update();
  // If each step of a drag cancelled the one before it, no answer would come until the drag ended.
  awaited.isOvertaken = true;
  clearTimeout(timer);
  timer = setTimeout(update, awaited.since + DRAG_PATIENCE - performance.now());
}

function drawEditor() {
  const drawn = sketch(), hasText = state.game.text !== undefined || Boolean(known.text || state.game.sketch);
  const offered = { table: isTable(drawn), tree: Boolean(drawn), text: hasText };
  const view = [state.screen.view, "table", "tree", "text"].find((own) => offered[own] === true);
  for (const own of byId("views").children) {
    own.disabled = !offered[own.dataset.view];
    own.ariaPressed = own.dataset.view === view;
    byId(`${own.dataset.view}-view`).hidden = own.dataset.view !== view;
  }
  // A form that is behind the game must not be edited, or it would undo the last change.
  const isBehind = !known.current && (view === "text" ? state.game.text === undefined : !state.game.sketch);
  byId("text").readOnly = isBehind;
  byId("table-view").inert = byId("tree-view").inert = isBehind;
  const amounts = known.error ? null : known.forms?.amounts;
  const marks = { faulty: known.node, amounts: amounts?.length === drawn?.nodes.length ? amounts : null };
  if (view === "table") drawGrid(drawn, editSketch, marks);
  if (view === "tree") drawTree(drawn, editSketch, marks);
  drawText();
  drawSliders(known.parameters ?? [], state.game.values ?? {}, setParameter);
  byId("undo").disabled = !store.canUndo();
  byId("redo").disabled = !store.canRedo();
  byId("fault").textContent = known.error ?? "";
  byId("asking").hidden = !known.kinds;
  for (const own of byId("asking").querySelectorAll("button")) own.hidden = !known.kinds?.includes(own.dataset.kind);
  const numbers = known.forms?.in_numbers;
  byId("write-out").hidden = !numbers || numbers === known.text;
  byId("notice").textContent = noticeOf(hasText);
}

function noticeOf(hasText) {
  if (!known.forms) return "";
  if (!hasText) return "This game is too large to edit here, or is of a kind that cannot be typed as text.";
  if (byId("write-out").hidden) return known.forms.notice;
  return "To edit this game as a table or a tree, write it out. Its formulas then become numbers.";
}

function drawText() {
  const isAsTyped = state.game.text !== undefined && !Object.keys(state.game.values ?? {}).length;
  const text = (isAsTyped ? state.game.text : known.text ?? state.game.text) ?? "", box = byId("text");
  if (box.value !== text) box.value = text;
  box.rows = Math.max(text.split("\n").length + 1, 8);
  box.ariaInvalid = Boolean(known.line);
  const number = (_, k) => element("div", { className: k + 1 === known.line ? "faulty" : "" }, String(k + 1));
  byId("lines").replaceChildren(...text.split("\n").map(number));
}

function travel(move) {
  if (move()) update();
}

byId("text").oninput = ({ target }) => {
  state.screen.view = "text";
  change({ text: target.value }, "text", TYPING_PAUSE);
};
byId("views").onclick = ({ target }) => {
  if (target.dataset.view) store.show({ view: target.dataset.view });
  drawEditor();
};
byId("asking").onclick = ({ target }) => {
  const kind = target.closest("button")?.dataset.kind;
  if (kind) change({ ...state.game, kind });
};
byId("write-out").onclick = () => {
  state.screen.view = "";
  change({ text: known.forms.in_numbers });
};
byId("undo").onclick = () => travel(store.undo);
byId("redo").onclick = () => travel(store.redo);
byId("again").onclick = () => update();

addEventListener("keydown", (event) => {
  const key = event.key?.toLowerCase();
  if (!state.game || !(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key)) return;
  event.preventDefault();
  travel(key === "y" || event.shiftKey ? store.redo : store.undo);
});
addEventListener("popstate", () => {
  store.restore(false);
  enter();
});

setUpGallery(begin);
const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
const opening = JSON.parse(byId("gallery").dataset.opening);
const isFirst = !sessionStorage.getItem("ludens-explorer");
store.restore(isReload);
if (!state.game && opening && (isFirst || !(isReload || document.referrer))) begin(opening);
else enter();
