// The projector's pictures. Each series has a dash pattern and a name as well as a colour.
import { element, shape } from "../dom.js";
import { amount, counted, percent, table } from "./shared.js";

const WIDTH = 640, HEIGHT = 330, LEFT = 86, RIGHT = 18, TOP = 16, BOTTOM = 66;
const DASHES = ["", "14 7", "3 7", "14 6 3 6", "24 6", "7 7"];

function ticks(values, leastStep = 0) {
  const low = Math.min(...values), high = Math.max(...values);
  const least = Math.max((high - low) / 5, leastStep, 1e-3 * Math.abs(high)) || 1;
  const unit = 10 ** Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].map((own) => own * unit).find((own) => own >= least);
  const first = Math.floor(low / step + 1e-9), last = Math.max(Math.ceil(high / step - 1e-9), first + 1);
  return Array.from({ length: last - first + 1 }, (_, k) => (first + k) * step);
}

// An answer keeps its look from one panel to the next, whichever others are beside it.
const LOOKS = { Equilibrium: 1, "Equilibrium 1": 1, Prediction: 2, Learners: 3, "Equilibrium 2": 4, "Equilibrium 3": 5 };
const lookOf = ({ name }) => LOOKS[name] ?? 0;

const stroke = (k) => ({ class: `line series-${k}`, "stroke-dasharray": DASHES[k] });

// Each of the `series` has a name, a look and points, and is a line unless it has `dots` only.
function plot({ title, across, series, format = amount, include = [], wholeSteps = false }) {
  const points = series.flatMap((own) => own.points);
  const xs = ticks(points.map(([x]) => x), +wholeSteps), ys = ticks([...points.map(([, y]) => y), ...include]);
  const x = (value) => LEFT + ((value - xs[0]) / (xs.at(-1) - xs[0])) * (WIDTH - LEFT - RIGHT);
  const y = (value) => HEIGHT - BOTTOM - ((value - ys[0]) / (ys.at(-1) - ys[0])) * (HEIGHT - TOP - BOTTOM);
  const picture = shape("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `${title}, by ${across}` });
  for (const own of ys)
    picture.append(shape("path", { class: "grid", d: `M${LEFT} ${y(own)}H${WIDTH - RIGHT}` }),
      shape("text", { x: LEFT - 12, y: y(own) + 7, "text-anchor": "end" }, format(own)));
  for (const own of xs) picture.append(shape("text", { x: x(own), y: HEIGHT - 36, "text-anchor": "middle" }, amount(own)));
  picture.append(shape("text", { x: (LEFT + WIDTH) / 2, y: HEIGHT - 6, "text-anchor": "middle" }, across));
  for (const own of [...series].reverse()) {
    if (own.dots !== "only") picture.append(shape("polyline", { ...stroke(own.look), points: own.points.map(([a, b]) => `${x(a)},${y(b)}`).join(" ") }));
    if (own.dots) picture.append(...own.points.map(([a, b]) => shape("circle", { class: `dot series-${own.look}`, cx: x(a), cy: y(b), r: 6 })));
  }
  const key = series.map(({ name, dots, look }) => element("li", {}, shape("svg", { viewBox: "0 0 44 12", "aria-hidden": "true" },
    dots === "only" ? shape("circle", { class: `dot series-${look}`, cx: 30, cy: 6, r: 6 }) : shape("path", { ...stroke(look), d: "M0 6H44" })), name));
  return element("figure", {}, element("figcaption", {}, title), picture, element("ul", { className: "key" }, key));
}

const bar = (share, k) => element("span", { className: `bar series-${k}`, style: `--share: ${share}` }, percent(share));

function shares({ rows, columns, share_of }) {
  const body = rows.map((label, row) => [label, ...columns.map((own) => (own.shares ? bar(own.shares[row], lookOf(own)) : ""))]);
  if (share_of === null) body.push(["Mean", ...columns.map((own) => element("b", {}, amount(own.level)))]);
  return element("div", { className: "scrolls", style: `--columns: ${columns.length}` }, table(["Choice", ...columns.map((own) => own.name)], body, "plain shares"));
}

function byRound({ by_round, columns, share_of }) {
  const ends = [by_round[0][0], by_round.at(-1)[0]], isMean = share_of === null;
  const levels = columns.slice(1).map(({ name, level }) => ({ name, look: lookOf({ name }), points: ends.map((round) => [round, level]) }));
  return plot({
    title: isMean ? "The mean choice" : `The share who chose ${share_of}`,
    across: "round",
    series: [{ name: columns[0].name, look: 0, points: by_round, dots: true }, ...levels],
    format: isMean ? amount : percent,
    include: isMean ? [] : [0, 1],
    wholeSteps: true,
  });
}

function scatter({ topic, columns, scatter: { across, points } }) {
  const pars = points.filter((own) => own[2] !== null).map(([x, , par]) => [x, par]);
  const series = [{ name: columns[0].name, look: 0, points, dots: "only" }, { name: "Equilibrium", look: 1, points: pars }];
  return plot({ title: `Each ${topic}`, across, series: series.filter((own) => own.points.length) });
}

export function panel(own) {
  // Equilibria that agree in this situation need one column.
  const repeats = (column, k) => own.columns.slice(0, k).some((earlier) =>
    [earlier, column].every(({ name }) => name.startsWith("Equilibrium")) && `${earlier.shares}` === `${column.shares}`);
  own = { ...own, columns: own.columns.filter((column, k) => !repeats(column, k)) };
  const title = [own.role === "Everyone" ? "" : own.role, own.topic].filter(Boolean).join(" · ");
  return element("article", { className: "card panel" },
    element("h2", {}, title, " ", element("small", {}, counted(own.count, "choice"))),
    element("div", { className: "halves" }, shares(own), own.scatter ? scatter(own) : own.by_round.length > 1 && byRound(own)));
}

export function tournament(ranking) {
  const rows = ranking.slice(0, 10).map((own) => [`${own.rank}`, own.name, amount(own.score) + (own.error ? ` ± ${own.error.toPrecision(1)}` : "")]);
  const peak = (own) => Math.max(...own.shares);
  const largest = [...ranking].sort((a, b) => peak(b) - peak(a)).slice(0, 6);
  const series = largest.map(({ name, shares }, look) => ({ name, look, points: shares.map((share, k) => [k, share]) }));
  const title = `Share of the population, if strategies spread in proportion to their points${ranking.length > 6 ? " (the six largest)" : ""}`;
  return element("article", { className: "card panel" }, element("div", { className: "halves" },
    table(["Rank", "Strategy of", "Points a round"], rows),
    plot({ title, across: "generation", series, format: (share) => `${amount(100 * share)}%`, include: [0] })));
}
