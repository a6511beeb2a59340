// A tree, edited by choosing a node in its drawing and changing it in the form below.

import { byId, element, shape } from "../dom.js";
import { button, field, names, redraw } from "./controls.js";
import * as tree from "./sketch.js";

const LINE = 38, LETTER = 7, MARGIN = 30;
let chosen = 0;

export const forgetChoice = () => (chosen = 0);

const moverOf = (sketch, own) => (own.mover === tree.CHANCE ? "Chance" : sketch.players[own.mover]);
const moveOf = (own) => own.action + (own.chance && ` [${own.chance}]`);
const placeOf = (nodes, at) => (at ? `After ${tree.pathTo(nodes, at).join(", ")}` : "At the start");
const wordsOf = (sketch, own) => (own.mover === null ? own.payoffs.join(", ") : moverOf(sketch, own));

// From left to right, with a line for each end of the game and a column for each depth.
function layout(sketch) {
  const { nodes } = sketch, widths = [], places = [];
  for (const own of nodes) {
    const name = own.mover === null ? 0 : wordsOf(sketch, own).length / 2;
    widths[own.depth] = Math.max(widths[own.depth] ?? 0, (moveOf(own).length + name) * LETTER + 44);
  }
  const lefts = [MARGIN + (wordsOf(sketch, nodes[0]).length * LETTER) / 4];
  for (const width of widths.slice(1)) lefts.push(lefts.at(-1) + width);
  let lines = 0;
  (function place(at) {
    const below = tree.childrenOf(nodes, at).map(place);
    const y = below.length ? (below[0] + below.at(-1)) / 2 : MARGIN + LINE * lines++;
    places[at] = { x: lefts[nodes[at].depth], y };
    return y;
  })(0);
  const width = Math.max(...nodes.map((own, at) => places[at].x + 24 + wordsOf(sketch, own).length * LETTER));
  return { places, width, height: LINE * lines + MARGIN / 2 };
}

export function drawTree(sketch, edit, { faulty, amounts }) {
  // The drawing has what the formulas come to, and the form has the formulas.
  const nodes = sketch.nodes.map((own, at) => ({ ...own, payoffs: amounts?.[at] ?? own.payoffs }));
  const { places, width, height } = layout({ ...sketch, nodes });
  chosen = Math.min(chosen, nodes.length - 1);
  const focus = () => byId("drawing").querySelector("[aria-selected=true]").focus();
  const choose = (at) => {
    chosen = at;
    drawTree(sketch, edit, { faulty, amounts });
    focus();
  };
  // Once its moves are changed, the tree may no longer be that of a table.
  const reshape = (change) => edit((own) => {
    const kept = own.nodes[chosen], parent = own.nodes[tree.parentOf(own.nodes, chosen)];
    change(own, chosen);
    own.form = "";
    chosen = Math.max(0, own.nodes.indexOf(own.nodes.includes(kept) ? kept : parent));
  });

  function pressed(event) {
    const parent = tree.parentOf(nodes, chosen);
    const act = {
      ArrowDown: () => choose(Math.min(chosen + 1, nodes.length - 1)),
      ArrowUp: () => choose(Math.max(chosen - 1, 0)),
      ArrowRight: () => choose(tree.childrenOf(nodes, chosen)[0] ?? chosen),
      ArrowLeft: () => choose(Math.max(parent, 0)),
      Enter: () => byId("inspector").querySelector("input, select").focus(),
      "+": () => reshape(tree.addMove),
      Delete: () => tree.canRemove(nodes, chosen) && reshape(tree.removeMove),
    }[event.key === "Backspace" ? "Delete" : event.key];
    if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act();
    if (event.key !== "Enter") focus();
  }

  const links = [], marks = nodes.map((own, at) => {
    const { x, y } = places[at], from = places[tree.parentOf(nodes, at)], isEnd = own.mover === null;
    const previous = places[tree.setOf(nodes, at).find((other) => other < at)];
    if (from) links.push(shape("path", { class: "move", d: `M${from.x} ${from.y} L${from.x + 22} ${y} H${x}` }));
    if (previous) {
      const d = `M${previous.x} ${previous.y} Q${Math.max(x, previous.x) + Math.min((y - previous.y) / 3, 70)} ${(y + previous.y) / 2} ${x} ${y}`;
      links.push(shape("path", { class: `set player-${own.mover} ${tree.setOf(nodes, chosen).includes(at) ? "own" : ""}`, d }));
    }
    const mark = shape("g", {
      role: "treeitem", tabindex: at === chosen ? 0 : -1, class: `node player-${own.mover}`, "data-key": `node ${at}`,
      "aria-level": own.depth + 1, "aria-selected": at === chosen, "aria-invalid": at === faulty,
      "aria-label": `${placeOf(nodes, at)}: ${wordsOf(sketch, own)}`,
    },
    shape("circle", { class: "halo", cx: x, cy: y, r: 14 }),
    own.mover === tree.CHANCE ? shape("rect", { x: x - 6, y: y - 6, width: 12, height: 12 })
      : shape("circle", { cx: x, cy: y, r: isEnd ? 4 : 7 }),
    from && shape("text", { class: "action", x: from.x + 26, y: y - 6 }, moveOf(own)),
    shape("text", isEnd ? { x: x + 16, y: y + 4 } : { class: "mover", x: x + 4, y: y - 16 + 42 * (at > 0) }, wordsOf(sketch, own)));
    mark.onclick = (event) =>
      (event.shiftKey && tree.canJoin(nodes, chosen, at) ? reshape((own) => tree.join(own, at, chosen)) : choose(at));
    return mark;
  });

  const drawing = shape("svg", { role: "tree", "aria-label": "The game's tree", viewBox: `0 0 ${width} ${height}` }, links, marks);
  Object.assign(drawing.style, { minWidth: `${0.8 * width}px`, maxWidth: `${1.15 * width}px` });
  drawing.onkeydown = pressed;
  redraw(byId("drawing"), drawing);
  redraw(byId("inspector"), inspector(sketch, edit, reshape),
    element("p", { className: "hint" }, "Click a node, or use the arrow keys. + adds a move, Delete removes one, " +
      "and Enter edits it. Shift-click another of the player's nodes to join the two."),
    names(sketch, edit, button("Add a player", () => reshape(tree.addPlayer), { "data-key": "add player" })));
  // A handler that gave false would swallow the key.
  byId("inspector").onkeydown = (event) => {
    if (event.key === "Escape") focus();
  };
}

function inspector(sketch, edit, reshape) {
  const { nodes, players } = sketch, at = chosen, own = nodes[at], isEnd = own.mover === null;
  const text = (label, value, change, className = "") => element("label", { className }, label,
    field(`${label} ${at}`, label, value, (typed, key) => edit((edited) => change(edited, typed), key)));
  const menu = (label, options, value, change, className = "") => element("label", { className }, label,
    element("select", { "data-key": label, "aria-label": label, onchange: (event) => change(event.target.value) },
      options.map(([key, name]) => element("option", { value: key, selected: key === value }, name))));

  const movers = [...players.entries(), [tree.CHANCE, "Chance"]];
  const isShared = tree.setOf(nodes, at).length > 1;
  const others = [...nodes.keys()].filter((other) => tree.canJoin(nodes, at, other));
  const sets = [
    ["alone", "This node alone"],
    ...(isShared ? [["shared", `Shared with ${tree.setOf(nodes, at).length - 1} more`]] : []),
    ...others.map((other) => [other, `Join with: ${placeOf(nodes, other)}`]),
  ];
  const regroup = (other) => reshape((edited) =>
    (other === "alone" ? (edited.nodes[at].label = "") : tree.join(edited, at, Number(other))));

  return element("fieldset", {}, element("legend", {}, placeOf(nodes, at)),
    element("div", { className: "fields" },
      at > 0 && text("Move", own.action, (edited, action) => tree.setMove(edited, at, { action })),
      nodes[tree.parentOf(nodes, at)]?.mover === tree.CHANCE &&
        text("Probability", own.chance, (edited, chance) => tree.setMove(edited, at, { chance })),
      !isEnd && menu("Who moves", movers, own.mover, (mover) => reshape((edited) => tree.setMover(edited, at, Number(mover)))),
      own.payoffs.map((payoff, k) =>
        text(`${players[k]} gets`, payoff, (edited, typed) => (edited.nodes[at].payoffs[k] = typed), `player-${k}`)),
      sets.length > 1 && menu("Information set", sets, isShared ? "shared" : "alone", regroup, "broad")),
    element("div", { className: "row" },
      button(isEnd ? "Add moves here" : "Add a move", () => reshape(tree.addMove), { "data-key": "add" }),
      tree.canRemove(nodes, at) && button("Remove this move", () => reshape(tree.removeMove), { "data-key": "remove" })));
}
