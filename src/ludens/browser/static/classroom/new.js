// Setting up a class, a rehearsal or a game alone.
import { byId, element } from "../dom.js";
import { handedGame } from "../handed.js";
import { post } from "../server.js";
import { attempt, instructionsField, instructionsIn } from "./shared.js";

const form = byId("setup"), fields = form.elements, isAlone = form.dataset.mode === "alone";
const handed = handedGame();
let described = null;

function game() {
  const source = fields.source.value;
  return source === handed?.title ? { source: handed.source, files: handed.files } : { source, files: {} };
}

function showRelevant() {
  for (const part of form.querySelectorAll("[data-for]"))
    part.hidden = ![fields.activity.value, fields.ending.value].includes(part.dataset.for);
}

function roleCard(setup, role) {
  const rules = element("div", { innerHTML: setup.rules[role] });
  const text = setup.instructions[role];
  return element("div", { className: "card fields" }, isAlone ? element("p", {}, text) : instructionsField(role, text), rules);
}

async function describe() {
  const asked = (described = fields.source.value);
  byId("preview").replaceChildren();
  byId("handed").hidden = asked !== handed?.title;
  const setup = await (await post("/classes/describe", { game: game() })).json();
  if (asked !== described) return;
  const roles = Object.keys(setup.instructions);
  const seatName = (role) => (role === "Everyone" ? "Any: the seats are alike" : role);
  fields.seat.replaceChildren(...roles.map((role) => new Option(seatName(role), setup.roles.indexOf(role))));
  byId("robots").replaceChildren(...setup.robots.map((name) => new Option(name)));
  fields.activity.options[1].disabled = !setup.tournament;
  if (!setup.tournament) fields.activity.value = "play";
  fields.seat.onchange = () => {
    const shown = isAlone ? [setup.roles[fields.seat.value]] : roles;
    byId("preview").replaceChildren(element("h2", {}, setup.title), ...shown.map((role) => roleCard(setup, role)));
  };
  fields.seat.onchange();
  showRelevant();
}

async function start(mode) {
  const hasChance = fields.ending.value === "chance";
  const response = await post("/classes", {
    game: game(),
    mode,
    activity: fields.activity.value,
    seat: +fields.seat.value,
    robot: fields.robot.value || "equilibrium",
    rounds: +fields.rounds.value,
    continuation: hasChance ? fields.chance.value / 100 : null,
    partners: fields.partners.value,
    matches: +fields.match_count.value,
    seconds: +fields.seconds.value,
    automatic: fields.automatic.checked,
    instructions: instructionsIn(byId("preview")),
  });
  location.href = `${isAlone ? "/join" : "/classes"}/${(await response.json()).code}`;
}

form.onchange = showRelevant;
fields.source.onchange = () => attempt(describe);
form.onsubmit = async (event) => {
  event.preventDefault();
  if (byId("busy").textContent) return;
  byId("busy").textContent = "Solving the game…";
  await attempt(() => start(event.submitter.value));
  byId("busy").textContent = "";
};
if (handed) fields.source.value = handed.title;
showRelevant();
attempt(describe);
