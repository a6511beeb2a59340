// A student's seat.
import { byId, element } from "../dom.js";
import { get, post } from "../server.js";
import { amount, attempt, complain, follow, percent, table } from "./shared.js";

const { code, activity } = byId("phone").dataset, home = `/join/${code}`;
let state = null, role = null, shownTurn = null, deadline = null;

const send = (path, body) => attempt(async () => show(await (await post(home + path, body)).json(), true));
const heading = (text) => element("h2", {}, text);
const line = (text, className = "") => element("p", { className }, text);

function chooser({ actions, low, high, name, turn }) {
  const move = (choice) => send("/move", { turn, choice });
  if (actions.length) {
    const buttons = actions.map((label, k) => element("button", { className: "big", onclick: () => move(k) }, label));
    const isDense = actions.length > 4 && actions.every((label) => label.length < 5);
    return element("div", { className: isDense ? "actions dense" : "actions" }, buttons);
  }
  // The decimal keypad of some phones has no minus sign.
  const inputMode = low !== null && !low.startsWith("-") ? "decimal" : "text";
  const input = element("input", { className: "big", inputMode, required: true, autocomplete: "off" });
  const range = (low === null ? "" : ` from ${low}`) + (high === null ? "" : ` up to ${high}`);
  const onsubmit = (event) => (event.preventDefault(), move(input.value));
  return element("form", { className: "fields", onsubmit },
    element("label", {}, `Your ${name}: any number${range}`, input),
    element("button", { className: "primary big" }, "Send"));
}

const othersIn = ({ others }) =>
  others.map(([who, text]) => (others.length > 1 ? `${who}: ` : "") + (text || "no move")).join("; ");

function lastRound() {
  const last = state.results.at(-1);
  if (!last) return null;
  const yours = last.yours ? `${last.robot ? "A robot played for you:" : "You played"} ${last.yours}.` : "You had no move.";
  const theirs = last.others.length ? ` ${last.others[0][0] === "The group" ? "Your group" : "They"}: ${othersIn(last)}.` : "";
  return element("p", { className: "last" }, element("b", {}, `Last round's points: ${amount(last.points)}. `), yours + theirs);
}

function playing() {
  const { phase, prompt, status } = state;
  if (phase === "over") return [heading("The game is over"), lastRound(), line(`Your total is ${amount(state.score)}.`, "known")];
  if (status === "away") return [heading("You have left"), line("A robot plays for you until you come back.")];
  if (phase === "lobby") return [heading("You are in"), line("The first round starts soon.")];
  if (phase === "revealed") return [heading(state.title), lastRound(), line("Wait for the next round.", "muted")];
  if (!state.is_seated) return [heading("You are in"), line("You will play from the next round.")];
  if (!prompt) return [heading(state.title), line(`${state.has_moved ? "✓ Your move is in. " : ""}Waiting for the others.`)];
  return [
    heading(state.title),
    state.role !== "Everyone" && line(`Your role: ${state.role}`, "muted"),
    prompt.known && element("p", { className: "known" }, element("small", {}, "What you know"), element("span", {}, prompt.known)),
    chooser(prompt),
    element("p", { id: "clock", className: "muted", "aria-live": "off" }),
    lastRound(),
  ];
}

function entering() {
  const { entry, results: [standing] } = state;
  return [
    heading(standing ? `Your rank is ${standing.rank} of ${standing.of}` : entry ? "✓ Your strategy is in" : "Enter a strategy"),
    !entry && line("Fill in the table, or write a rule. The game is explained below them."),
    standing && line(`It earned ${amount(standing.score)} a round, and ended as ${percent(standing.share)} of the population.`),
    entry && line(`Entered: ${entry.rule ?? entry.table.map((own) => `${own}%`).join(", ")}. You can still change it.`, "muted"),
  ];
}

function showTurn() {
  const panel = byId("turn"), turn = state.prompt?.turn;
  deadline = state.prompt?.seconds == null ? null : Date.now() + 1000 * state.prompt.seconds;
  if (turn && turn === shownTurn) return; // What is being typed stays.
  const hadFocus = panel.contains(document.activeElement);
  shownTurn = turn;
  panel.replaceChildren(...(activity === "play" ? playing() : entering()).filter(Boolean));
  if (turn) complain(""), guardAgainstSecondTap(panel);
  if (hadFocus) (panel.querySelector("input") ?? panel).focus();
}

// The second tap of a double tap must not answer the next question.
function guardAgainstSecondTap(panel) {
  const buttons = panel.querySelectorAll(".actions button");
  for (const button of buttons) button.disabled = true;
  setTimeout(() => buttons.forEach((button) => (button.disabled = false)), 350);
}

function showResults() {
  const rows = [...state.results].reverse().map((own) => [
    `${own.round}`, own.yours + (own.robot ? " (robot)" : ""), othersIn(own), amount(own.points)]);
  byId("results").replaceChildren(rows.length ? table(["Round", "You", "Others", "Points"], rows) : "");
}

async function showRules() {
  role = state.role;
  const response = await get(`${home}/rules`).catch(() => null);
  if (response) byId("rules").innerHTML = await response.text();
  else role = null;
}

function show(next, isReply = false) {
  if (isReply && next.version < state?.version) return;
  state = next;
  byId("join").hidden = true;
  byId("turn").hidden = false;
  byId("seated").hidden = byId("who").hidden = state.status === "removed";
  if (state.status === "removed") return byId("turn").replaceChildren(heading("The lecturer has removed you from this class"));
  byId("who").replaceChildren(element("span", {}, state.nickname), activity === "play" ? element("span", {}, `Points: ${amount(state.score)}`) : "");
  showTurn();
  if (role !== state.role) showRules();
  if (activity !== "play") return;
  byId("instructions").textContent = state.instructions || "Your role is drawn when your first round starts.";
  showResults();
  const presence = byId("presence");
  if (presence) Object.assign(presence, { hidden: state.phase === "over", textContent: state.status === "away" ? "Come back" : "Leave, and let a robot play" });
}

async function sit() {
  if ((await follow(`${home}/state`, show)) === 404) return complain("This class is no longer here.");
  byId("join").hidden = false;
  byId("join").elements.nickname.focus();
}

function onSubmit(id, action) {
  byId(id)?.addEventListener("submit", async (event) => {
    event.preventDefault();
    const button = event.target.querySelector("button");
    button.disabled = true;
    await action(event.target);
    button.disabled = false;
    if (id !== "join") byId("turn").focus();
  });
}

onSubmit("join", (form) => attempt(async () => {
  await post(home, { nickname: form.elements.nickname.value });
  form.hidden = true;
  sit();
}));
onSubmit("table", (form) => send("/entry", { table: [...form.querySelectorAll("input")].map((own) => +own.value) }));
onSubmit("rule", (form) => send("/entry", { rule: form.elements.rule.value }));
byId("presence")?.addEventListener("click", () => send("/presence", { present: state.status === "away" }));
setInterval(() => {
  if (deadline && byId("clock")) byId("clock").textContent = `Seconds left: ${Math.max(0, Math.ceil((deadline - Date.now()) / 1000))}`;
}, 250);
sit();
