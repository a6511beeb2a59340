// Any verb's form: filling it in, running it, and showing the answer.

import { element } from "../dom.js";
import { handedGame } from "../handed.js";
import { Job, base64Of, download } from "../server.js";
import { recalled, remember } from "./address.js";
import "./notice.js";

const find = (selector) => document.querySelector(selector);
const form = find("form");
const controls = () => [...form.querySelectorAll("[name]")];
const control = (name) => controls().find((own) => own.name === name);
const takesSeveral = (input) => "several" in input.closest(".field").dataset;
const textOf = (input) => (input.type === "checkbox" ? (input.checked ? "on" : "") : input.value);
const job = new Job();
let uploads = {};

function state() {
  const filled = controls().filter(textOf);
  const texts = Object.fromEntries(filled.map((input) => [input.name, textOf(input)]));
  // One upload may name another, so all go with the job. The latest replaces its namesake.
  return { texts, files: uploads };
}

function fill(input, text) {
  if (input.type === "checkbox") input.checked = Boolean(text);
  else if (input.tagName === "SELECT") offer(input, text ? [text] : []);
  else if (text.includes("\n")) input = widened(input);
  if (input.type !== "checkbox") input.value = text;
  if (text && input.closest("#other")) find("#other").open = true;
}

// A game in the game language has several lines.
function widened(input) {
  const area = element("textarea", { id: input.id, name: input.name, rows: 8, className: "code" });
  area.setAttribute("aria-describedby", input.getAttribute("aria-describedby"));
  input.replaceWith(area);
  return area;
}

function offer(select, endings) {
  const known = [...select.options].map((option) => option.value);
  select.append(...endings.filter((own) => !known.includes(own)).map((own) => new Option(own)));
}

function suggest(input, names) {
  if (input.tagName === "SELECT") return offer(input, names);
  if (!input.list) return;
  const update = () => {
    const before = takesSeveral(input) ? input.value.replace(/\S*$/, "") : "";
    input.list.replaceChildren(...names.map((name) => element("option", { value: before + name })));
  };
  input.addEventListener("input", update);
  update();
}

async function upload(picker) {
  const [file] = picker.files;
  if (!file) return;
  const input = picker.closest(".field").querySelector("[name]");
  const name = file.name.replace(/[^\p{L}\p{N}._-]+/gu, "-");
  uploads[name] = await base64Of(file);
  const others = takesSeveral(input) ? input.value.split(" ").filter((own) => own !== name) : [];
  if (!takesSeveral(input) && input.value !== name) delete uploads[input.value];
  input.value = [...others, name].join(" ").trim();
  picker.value = "";
  remember(state());
}

function showError({ error, field }) {
  const input = control(field);
  find(input ? `#${input.id}-error` : "#error").textContent = error;
  if (!input) return find("#error").scrollIntoView({ block: "nearest" });
  if (input.closest("#other")) find("#other").open = true;
  input.setAttribute("aria-invalid", "true");
  input.focus();
}

function showAnswer({ view, stopped, command, python }) {
  find("#view").innerHTML = view;
  find("#partial").textContent = stopped ? `Stopped early (${stopped}), so the answer is partial.` : "";
  find("#command").textContent = command;
  find("#python").textContent = python;
  find("#downloads").replaceChildren();
  find("#answer").classList.remove("stale");
  find("#answer").hidden = false;
  find("#about").hidden = find("#stop").hidden = true;
  find("#progress").textContent = "Preparing the downloads…";
  const { top } = find("#outcome").getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) find("#outcome").scrollIntoView();
}

async function run() {
  const asked = state();
  remember({ ...asked, run: true });
  for (const note of document.querySelectorAll("[role=alert]")) note.textContent = "";
  for (const input of controls()) input.removeAttribute("aria-invalid");
  find("#answer").classList.add("stale");
  find("#progress").textContent = "Working…";
  find("#stop").hidden = false;
  const isLatest = await job.start(`${location.pathname}/answer`, asked, (event) => {
    if (event.error) showError(event);
    if (event.progress && !find("#stop").hidden) find("#progress").textContent = `${event.progress}…`;
    if (event.view) showAnswer(event);
    if (event.seed) remember({ ...asked, texts: { ...asked.texts, seed: event.seed }, run: true });
    if (event.download) {
      const onclick = () => download(event.download, event.content);
      find("#downloads").append(element("button", { type: "button", onclick }, event.label ?? event.download));
    }
  });
  if (isLatest) rest();
}

function rest() {
  find("#progress").textContent = "";
  find("#stop").hidden = true;
}

function start() {
  const [kept, game, place] = [recalled(), handedGame(), find("[data-control=game] [name]")];
  if (kept) {
    uploads = kept.files;
    for (const input of controls()) fill(input, kept.texts[input.name] ?? "");
  } else if (game && place) {
    uploads = { ...game.files };
    fill(place, game.source);
    const log = find("[data-control=text] :is([name=log], [name=choices])");
    if (log && game.log) fill(log, game.log);
  }
  find("#handed").hidden = !game || find("[data-control=game] [name]")?.value !== game.source;
  const suggested = new Job().start(`${location.pathname}/suggestions`, {}, ({ suggestions }) => {
    for (const [name, names] of Object.entries(suggestions ?? {})) suggest(control(name), names);
  });
  // One after the other, they need only one worker.
  if (kept?.run) suggested.then(run);
}

form.onsubmit = (event) => {
  event.preventDefault();
  run();
};
form.oninput = () => remember(state());
for (const button of form.querySelectorAll(".upload")) {
  const picker = button.nextElementSibling;
  button.onclick = () => picker.click();
  picker.onchange = () => upload(picker);
}
find("#stop").onclick = () => {
  job.stop();
  rest();
  find("button.primary").focus();
};
addEventListener("hashchange", () => location.reload());
start();
