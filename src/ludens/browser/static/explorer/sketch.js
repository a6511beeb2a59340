// Changing a sketch, whose nodes are the lines of an outline, in depth-first order.

export const CHANCE = -1;

export const node = (depth, action, rest) =>
  ({ depth, action, chance: "", mover: null, label: "", payoffs: [], comment: "", ...rest });
const leaf = (sketch, depth, action) => node(depth, action, { payoffs: sketch.players.map(() => "0") });

function endOf(nodes, at) {
  let end = at + 1;
  while (nodes[end]?.depth > nodes[at].depth) end++;
  return end;
}

export function childrenOf(nodes, at) {
  const found = [], end = endOf(nodes, at);
  for (let own = at + 1; own < end; own = endOf(nodes, own)) found.push(own);
  return found;
}

export const parentOf = (nodes, at) => nodes.findLastIndex((own, k) => k < at && own.depth < nodes[at].depth);

export function pathTo(nodes, at) {
  return at ? [...pathTo(nodes, parentOf(nodes, at)), nodes[at].action] : [];
}

// The nodes of an information set, last first, so that changing one does not move the others.
export function setOf(nodes, at) {
  const { mover, label } = nodes[at];
  if (!label) return [at];
  return [...nodes.keys()].filter((k) => nodes[k].mover === mover && nodes[k].label === label).reverse();
}

export function unused(stem, taken) {
  let number = 1;
  while (taken.includes(`${stem} ${number}`)) number++;
  return `${stem} ${number}`;
}

// Probabilities that the user typed are kept. Even ones stay even.
function keepEven(nodes, at, count) {
  const moves = childrenOf(nodes, at).map((k) => nodes[k]);
  const wereEven = moves.every((own) => !own.chance || own.chance === `1/${count}`);
  for (const own of moves) {
    if (nodes[at].mover !== CHANCE) own.chance = "";
    else own.chance = wereEven ? `1/${moves.length}` : own.chance || "0";
  }
}

export function addMove(sketch, at) {
  const { nodes } = sketch, chosen = nodes[at];
  if (chosen.mover === null) {
    const before = nodes[parentOf(nodes, at)]?.mover ?? CHANCE;
    const first = node(chosen.depth + 1, "Move 1", { payoffs: chosen.payoffs });
    Object.assign(chosen, { mover: (before + 1) % sketch.players.length, payoffs: [] });
    nodes.splice(at + 1, 0, first);
  }
  const taken = childrenOf(nodes, at).map((k) => nodes[k].action);
  for (const own of setOf(nodes, at)) {
    nodes.splice(endOf(nodes, own), 0, leaf(sketch, nodes[own].depth + 1, unused("Move", taken)));
    keepEven(nodes, own, taken.length);
  }
}

// The same move at each node of the information set from which it is made.
function twinsOf(nodes, at) {
  const parent = parentOf(nodes, at), rank = childrenOf(nodes, parent).indexOf(at);
  return setOf(nodes, parent).map((own) => childrenOf(nodes, own)[rank]).filter(Boolean);
}

export function setMove(sketch, at, changes) {
  for (const own of twinsOf(sketch.nodes, at)) Object.assign(sketch.nodes[own], changes);
}

export const canRemove = (nodes, at) => at > 0 && (nodes[at].depth > 1 || childrenOf(nodes, 0).length > 1);

export function removeMove(sketch, at) {
  const { nodes } = sketch;
  for (const own of twinsOf(nodes, at).sort((a, b) => b - a)) {
    const parent = parentOf(nodes, own), count = childrenOf(nodes, parent).length;
    nodes.splice(own, endOf(nodes, own) - own);
    if (count > 1) keepEven(nodes, parent, count);
    else Object.assign(nodes[parent], { mover: null, label: "", payoffs: sketch.players.map(() => "0") });
  }
}

export function setMover(sketch, at, mover) {
  const { nodes } = sketch, members = setOf(nodes, at), { label } = nodes[at];
  const isTaken = label && nodes.some((own) => own.mover === mover && own.label === label);
  const fresh = isTaken ? unused("Set", nodes.map((own) => own.label)) : label;
  for (const own of members) {
    Object.assign(nodes[own], { mover, label: fresh });
    keepEven(nodes, own, 0);
  }
}

export function addPlayer(sketch) {
  sketch.players.push(unused("Player", [...sketch.players, "Player 1", "Player 2"]));
  for (const own of sketch.nodes) if (own.payoffs.length) own.payoffs.push("0");
}

export function canJoin(nodes, at, other) {
  const { mover } = nodes[at];
  if (mover === null || mover === CHANCE || nodes[other].mover !== mover) return false;
  return !setOf(nodes, at).includes(other) && childrenOf(nodes, at).length === childrenOf(nodes, other).length;
}

// The node takes the names of the other's moves, since the player cannot tell the two apart.
export function join({ nodes }, at, other) {
  nodes[other].label ||= unused("Set", nodes.map((own) => own.label));
  const actions = childrenOf(nodes, other).map((k) => nodes[k].action);
  for (const own of setOf(nodes, at)) {
    nodes[own].label = nodes[other].label;
    childrenOf(nodes, own).forEach((k, rank) => (nodes[k].action = actions[rank]));
  }
}

// A table is the tree in which the second player does not see the first one's move.
export function tableNodes(rows, columns, payoffsAt) {
  const branches = rows.flatMap((row, r) => [
    node(1, row, { mover: 1, label: "Unseen" }),
    ...columns.map((column, c) => node(2, column, { payoffs: payoffsAt(r, c) })),
  ]);
  return [node(0, "", { mover: 0 }), ...branches];
}

export const isTable = (sketch) => sketch?.form === "table" && sketch.players.length === 2;
