// The lecturer's page, which the whole hall sees.
import { byId, element } from "../dom.js";
import { handOver } from "../handed.js";
import { base64Of, get, post } from "../server.js";
import { panel, tournament } from "./charts.js";
import { amount, attempt, complain, counted, follow, instructionsField, instructionsIn, table } from "./shared.js";

const { code, activity, mode, verb } = byId("projector").dataset, home = `/classes/${code}`;
const isGame = activity === "play", MOST_NAMES = 80;
let state = null, drawn = "", trouble = "", isInviting = false, latestAsked = 0;

const control = (action, more = {}) =>
  attempt(async () => show(await (await post(home, { do: action, round: state.round, ...more })).json()));

function nextStep() {
  if (state.phase === "over" || mode === "alone") return null;
  if (!isGame) return ["rank", "Run the tournament"];
  if (state.phase === "playing") return ["reveal", "Reveal now"];
  return ["next", state.phase === "lobby" ? "Start" : "Next round"];
}

function showRoll() {
  const asked = state.students.filter(([, , , isDone]) => isDone !== null);
  const done = asked.filter(([, , , isDone]) => isDone).length;
  byId("roll").hidden = state.phase === "over" || state.phase === "revealed" || mode === "alone";
  byId("count").textContent = asked.length
    ? `${done} of ${asked.length} have ${isGame ? verb : "entered"}`
    : `${counted(state.students.length, "student")} here`;
  Object.assign(byId("progress"), { hidden: !asked.length, max: asked.length || 1, value: done });
  byId("students").hidden = state.figures[1] > 0;
  // In a large hall only those who are still awaited, or who came last, can be named.
  const named = state.students.length > MOST_NAMES ? state.students.filter((own) => !own[3]).slice(-MOST_NAMES) : state.students;
  byId("students").replaceChildren(...named.map(([, nickname, status, isDone]) =>
    element("li", { className: isDone ? "done" : "" }, isDone ? "✓ " : "", element("bdi", {}, nickname), status === "away" ? " (left)" : "")));
}

function showLeaders() {
  const rows = state.leaders.map(([nickname, score, stoodIn]) => [nickname + (stoodIn ? " *" : ""), amount(score)]);
  byId("leaders").hidden = !isGame;
  byId("leaders").replaceChildren(table(["Scores", "Points"], rows, "plain leaders"),
    state.leaders.some((own) => own[2]) ? element("p", { className: "muted note" }, "* A robot made some moves.") : "");
}

async function draw() {
  const asked = ++latestAsked;
  const response = await get(`${home}/figures?round=${byId("round").value || "all"}`);
  const { panels, note, ranking } = await response.json();
  if (asked !== latestAsked) return;
  if (ranking) return byId("figures").replaceChildren(ranking.length ? tournament(ranking) : "");
  if (mode !== "class") for (const own of panels) own.columns[0].name = "You";
  byId("figures").replaceChildren(...panels.map(panel), element("p", { className: "muted note" }, panels.length ? note : "No student moved."));
}

function showFigures() {
  if (drawn === `${state.figures}`) return;
  drawn = `${state.figures}`;
  const rounds = Array.from({ length: state.revealed }, (_, k) => new Option(`round ${k + 1}`, k + 1));
  byId("round").replaceChildren(...rounds, new Option("all rounds", "all"));
  byId("round").value = state.revealed && mode === "class" ? state.revealed : "all";
  attempt(draw);
}

function show(next) {
  state = next;
  const hasResults = state.revealed > 0 || state.figures[1] > 0, step = nextStep();
  byId("stage").textContent = state.phase === "over" ? "Finished" : state.round ? state.title : "";
  Object.assign(byId("go"), { hidden: !step, value: step?.[0], textContent: step?.[1] });
  if (byId("end")) byId("end").hidden = state.phase === "over";
  if (mode === "class") {
    byId("door").hidden = !isInviting && (state.phase !== "lobby" || hasResults);
    byId("late").hidden = !byId("door").hidden || state.is_locked || state.phase === "over";
    byId("lock").textContent = state.is_locked ? "Let newcomers in" : "Close to newcomers";
  }
  if (trouble !== state.trouble) complain((trouble = state.trouble));
  byId("revealed").hidden = !hasResults;
  byId("which").hidden = !isGame;
  byId("study").hidden = !state.revealed;
  showRoll();
  if (hasResults) showLeaders(), showFigures();
}

function manage() {
  byId("texts").replaceChildren(...Object.entries(state.instructions).map((own) => instructionsField(...own)));
  byId("removable").replaceChildren(...state.students.map(([student, nickname]) => {
    const onclick = () => (control("remove", { student }), item.remove());
    const item = element("li", {}, element("bdi", {}, nickname), element("button", { className: "quiet", onclick, "aria-label": `Remove ${nickname}` }, "Remove"));
    return item;
  }));
  byId("dialog").showModal();
}

async function study() {
  const game = await (await get(`${home}/game`)).json(), log = `${code}-log.csv`;
  const content = await base64Of(await (await get(`${home}/log.csv`)).blob());
  handOver({ ...game, files: { ...game.files, [log]: content }, log }, "/verbs/fit");
}

const onClick = (id, action) => byId(id)?.addEventListener("click", action);
onClick("go", async ({ target, detail }) => {
  // The second click of a double click would reveal the round that the first has opened.
  if (detail > 1 || target.ariaBusy === "true") return;
  target.ariaBusy = "true";
  await control(target.value);
  target.ariaBusy = "false";
});
onClick("lock", () => control("lock", { is_locked: !state.is_locked }));
onClick("end", () => confirm("End the class? No more rounds can be played.") && control("end"));
onClick("manage", manage);
onClick("study", () => attempt(study));
onClick("invite", ({ target }) => {
  target.ariaPressed = isInviting = !isInviting;
  show(state);
  scrollTo(0, 0);
});
byId("round").onchange = () => attempt(draw);
byId("instruct").onsubmit = ({ submitter }) => {
  if (submitter.value === "save") control("instruct", { instructions: instructionsIn(byId("texts")) });
};
await follow(`${home}/state`, show);
complain("ludens has been started again. Open the address that it printed, and then this class under Classes.");
