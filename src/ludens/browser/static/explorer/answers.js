// The four answers, and the choice of a start in the population's flow diagram.

import { byId } from "../dom.js";
import { show, state } from "./store.js";
import { run } from "./work.js";

const cards = [...document.querySelectorAll(".answer")];
let flow = null;

export const start = () => state.screen.start?.split(",").map((own) => Number(own) || 0) ?? null;

function mark(card, badge) {
  card.querySelector(".badge").textContent = badge;
  card.ariaBusy = badge === "updating";
}

export function clearAnswers() {
  for (const box of document.querySelectorAll(".words, .picture")) box.replaceChildren();
  byId("starting").hidden = true;
}

export function markStale() {
  for (const box of document.querySelectorAll(".words, .picture, .panel .content")) box.classList.add("stale");
  for (const card of cards) mark(card, "updating");
}

// No more is coming, so what is still stale says why.
export function leaveStale(reason) {
  for (const card of cards) mark(card, card.querySelector(".words.stale, .picture.stale:not(:empty)") ? reason : "");
}

// The HTML is that of the server's escaping templates.
export function showAnswer(event) {
  const card = byId(event.part);
  const fill = (selector, html) => Object.assign(card.querySelector(selector), { innerHTML: html }).classList.remove("stale");
  if ("words" in event) {
    fill(".words", event.words);
    mark(card, "");
    if (!event.has_picture) fill(".picture", "");
    return;
  }
  fill(".picture", event.picture);
  if (event.part !== "population") return;
  flow = event.flow;
  byId("starting").hidden = !flow;
  byId("up").parentNode.hidden = flow === "line";
  card.classList.toggle("flows", Boolean(flow));
  const shares = start();
  if (shares) [byId("across").value, byId("up").value] = pointOf(shares);
}

// A point is given by its fractions of the outline's width and height.
function sharesAt(x, y) {
  const within = (share) => Math.min(Math.max(share, 0.005), 0.995);
  if (flow === "square") return [within(x), 1 - within(x), within(y), 1 - within(y)];
  const weights = (flow === "line" ? [1 - x, x] : [1 - x - y / 2, x - y / 2, y]).map(within);
  return weights.map((own) => own / weights.reduce((a, b) => a + b));
}

function pointOf([first, second, third = 0]) {
  return flow === "square" ? [first, third] : [second + third / 2, third];
}

function follow(x, y) {
  show({ start: sharesAt(x, y).map((own) => Number(own.toFixed(6))).join() });
  run("path", { start: start() }, (event) => {
    if (event.part) showAnswer(event);
    if (event.error) byId("fault").textContent = event.error;
  });
}

byId("population").querySelector(".picture").onclick = (event) => {
  const outline = event.target.closest("svg")?.querySelector(".flow-outline");
  if (!flow || !outline || event.currentTarget.matches(".stale")) return;
  const { left, bottom, width, height } = outline.getBoundingClientRect();
  follow((event.clientX - left) / width, (bottom - event.clientY) / (height || 1));
};
byId("starting").onchange = () => follow(Number(byId("across").value), Number(byId("up").value));
