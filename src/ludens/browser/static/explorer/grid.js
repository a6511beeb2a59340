// A table for two players, edited as a grid.

import { byId, element } from "../dom.js";
import { button, field, names, redraw } from "./controls.js";
import { addMove, childrenOf, node, removeMove, setMove, unused } from "./sketch.js";

export function drawGrid(sketch, edit, { faulty, amounts }) {
  const { nodes, players } = sketch, rows = childrenOf(nodes, 0), columns = childrenOf(nodes, 1);

  const label = (at, side, rank, count) => element("th", { scope: side === "row" ? "row" : "col" },
    element("div", { className: `label player-${side === "row" ? 0 : 1}` },
      field(`${side} ${rank}`, `Name of ${side} ${rank + 1}`, nodes[at].action,
        (action, key) => edit((own) => setMove(own, at, { action }), key),
        { style: `min-width: ${Math.min(nodes[at].action.length, 16) + 2}ch` }),
      count > 1 && button("×", () => edit((own) => removeMove(own, at)),
        { className: "quiet", "aria-label": `Remove ${side} ${rank + 1}`, "data-key": `remove ${side} ${rank}` })));

  const payoff = (at, r, c, player) => field(`${r} ${c} ${player}`,
    `${players[player]}'s payoff at ${nodes[rows[r]].action}, ${nodes[at].action}`, nodes[at].payoffs[player],
    (text, key) => edit((own) => (own.nodes[at].payoffs[player] = text), key),
    {
      className: `player-${player}`,
      "aria-invalid": at === faulty,
      onkeydown: (event) => step(event, r, c, player),
      onpaste(event) {
        const cells = cellsIn(event.clipboardData.getData("text"));
        if (cells.flat(2).length < 2) return;
        event.preventDefault();
        edit((own) => paste(own, cells, r, c, player));
      },
    });

  const cell = (at, r, c) => {
    const widest = Math.max(...nodes[at].payoffs.map((own) => own.length));
    const box = element("div", { className: "cell" }, [0, 1].flatMap((player) =>
      [payoff(at, r, c, player), element("small", {}, amountOf(nodes[at].payoffs[player], amounts?.[at][player]))]));
    box.style.gridTemplateColumns = `minmax(${Math.max(0.85 * widest, 2) + 1.5}ch, 1fr) auto`;
    return element("td", {}, box);
  };

  const table = element("table", { "aria-label": "Payoffs" },
    element("tr", {}, element("td"), columns.map((at, c) => label(at, "column", c, columns.length))),
    rows.map((row, r) => element("tr", {}, label(row, "row", r, rows.length),
      childrenOf(nodes, row).map((at, c) => cell(at, r, c)))));

  redraw(byId("table-view"), element("div", { className: "scrolls" }, table),
    element("div", { className: "row" },
      button("Add a row", () => edit(addRow), { "data-key": "add row" }),
      button("Add a column", () => edit(addColumn), { "data-key": "add column" })),
    element("p", { className: "hint" }, `Each cell has ${players[0]}'s payoff above ${players[1]}'s. ` +
      "Type a number or a formula such as v/2 - c, or paste a block of cells."),
    names(sketch, edit));
}

// What a formula comes to.
const amountOf = (typed, amount) => (amount && /\p{L}/u.test(typed) ? `= ${amount}` : "");

function step(event, r, c, player) {
  const move = { ArrowUp: -1, ArrowDown: 1, Enter: 1 }[event.key];
  if (!move) return;
  event.preventDefault();
  const line = 2 * r + player + move;
  const next = byId("table-view").querySelector(`[data-key="${Math.floor(line / 2)} ${c} ${line % 2}"]`);
  next?.focus();
  next?.select();
}

function addRow({ nodes }) {
  const taken = childrenOf(nodes, 0).map((at) => nodes[at].action);
  const cells = childrenOf(nodes, 1).map((at) => node(2, nodes[at].action, { payoffs: ["0", "0"] }));
  nodes[1].label ||= "Unseen";
  nodes.push(node(1, unused("Move", taken), { mover: 1, label: nodes[1].label }), ...cells);
}

const addColumn = (sketch) => addMove(sketch, 1);

// By row, column and player. A comma within brackets belongs to a formula.
function cellsIn(text) {
  const payoffs = (cell) => cell.trim().replace(/^\(([^()]*[,;][^()]*)\)$/, "$1").split(/[,;](?![^(]*\))/);
  return text.trim().split(/\r?\n/).map((line) => line.split("\t").map(payoffs));
}

function paste(sketch, cells, top, left, player) {
  const { nodes } = sketch;
  cells.forEach((line, r) => line.forEach((payoffs, c) => {
    if (top + r >= childrenOf(nodes, 0).length) addRow(sketch);
    if (left + c >= childrenOf(nodes, 1).length) addColumn(sketch);
    const target = nodes[childrenOf(nodes, childrenOf(nodes, 0)[top + r])[left + c]];
    if (payoffs.length > 1) target.payoffs = [payoffs[0].trim(), payoffs.slice(1).join(",").trim()];
    else target.payoffs[player] = payoffs[0].trim();
  }));
}
