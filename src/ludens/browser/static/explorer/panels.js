// What is folded below the answers. A panel's work is done only while it is open.

import { byId, element } from "../dom.js";
import { handOver } from "../handed.js";
import { base64Of, download } from "../server.js";
import { button } from "./controls.js";
import { show, state } from "./store.js";
import { run } from "./work.js";

const panels = [...document.querySelectorAll(".panel")];
const part = (id, selector) => byId(id).querySelector(selector);
let forms = null, steps = [], repeating = [];

export function describe(newForms, text) {
  forms = newForms;
  for (const own of document.querySelectorAll("#handing button, [data-export]")) own.disabled = !forms;
  byId("command").textContent = forms?.command ?? "";
  byId("python").textContent = forms?.python ?? "";
  byId("needs").hidden = !forms?.needs;
  if (!forms) return;
  part("needs", "code").textContent = forms.needs;
  byId("save-text").onclick = async () => download(forms.needs, await base64Of(new Blob([text])));
  const formats = Object.entries({ ...(text && { ".game": "game" }), ...forms.formats });
  byId("formats").replaceChildren(...formats.map(([ending, name]) => button(ending, null, { "data-export": name })));
  const option = (name) => element("option", { value: name, selected: name === state.screen.concept },
    name.replaceAll("-", " ").replace(/^.|bayesian/g, (word) => word[0].toUpperCase() + word.slice(1)));
  byId("concept").replaceChildren(...forms.concepts.map(option));
  byId("concept").parentNode.hidden = forms.concepts.length < 2;
}

export function openPanels() {
  for (const panel of panels) panel.open = (state.screen.open ?? "").split(",").includes(panel.id);
  for (const own of document.querySelectorAll(".panel .content, .panel .error")) own.replaceChildren();
}

export async function refreshPanels() {
  if (byId("steps").open && !(await loadSteps())) return;
  if (byId("details").open) loadDetails();
}

function load(id, task, options, heard) {
  part(id, ".error").textContent = "";
  return forms && run(task, options, (event) => {
    if (event.error || event.stopped) part(id, ".error").textContent = event.error ?? "This was stopped.";
    else heard(event);
  });
}

async function loadSteps() {
  let found = { steps: [] };
  part("steps", ".content").classList.add("stale");
  if (!(await load("steps", "steps", { concept: byId("concept").value }, (event) => (found = event)))) return false;
  [steps, repeating] = [found.steps, [found.command, found.python]];
  drawSteps();
  part("steps", ".content").classList.remove("stale");
  return true;
}

const shown = () => Math.min(Math.max(Number(state.screen.step) || 1, 1), steps.length);

function drawSteps() {
  const content = part("steps", ".content");
  content.innerHTML = steps.slice(0, shown()).join("");
  if (steps.length && shown() === steps.length) content.append(...repeating.map((own) => element("pre", { tabIndex: 0 }, own)));
  byId("count").textContent = steps.length ? `${shown()} of ${steps.length}` : "";
  byId("back").ariaDisabled = shown() <= 1;
  byId("next").ariaDisabled = byId("all").ariaDisabled = shown() === steps.length;
}

function stepTo(step) {
  show({ step: String(step) });
  drawSteps();
  part("steps", ".content > .ludens:last-of-type")?.scrollIntoView({ block: "nearest" });
}

function loadDetails() {
  const content = part("details", ".content");
  const opened = [...content.querySelectorAll(".folded[open] > summary")].map((own) => own.textContent);
  let isFirst = true;
  load("details", "details", {}, (event) => {
    if (isFirst) content.replaceChildren();
    isFirst = false;
    content.insertAdjacentHTML("beforeend", event.section);
    content.classList.remove("stale");
    const summary = content.lastElementChild.querySelector("summary");
    if (opened.includes(summary?.textContent)) summary.parentNode.open = true;
  });
}

byId("back").onclick = () => stepTo(shown() - 1);
byId("next").onclick = () => stepTo(shown() + 1);
byId("all").onclick = () => stepTo(steps.length);
byId("concept").onchange = ({ target }) => {
  show({ concept: target.value, step: "" });
  loadSteps();
};

for (const panel of panels) {
  panel.ontoggle = () => {
    if (!state.game) return;
    show({ open: panels.filter((own) => own.open).map((own) => own.id).join() });
    if (panel.open) ({ steps: loadSteps, details: loadDetails })[panel.id]?.();
  };
}

byId("downloads").onclick = ({ target }) => {
  const what = target.dataset.export;
  if (what) load("downloads", "export", { what }, (event) => download(event.download, event.content));
};

// The other pages take no kind of table, so a game that needed one goes as its text.
byId("handing").onclick = ({ target }) => {
  if (!target.dataset.to || !forms) return;
  const { file, content } = state.game, source = (forms.kind && byId("text").value) || forms.source;
  const files = file && source.startsWith(file) ? { [file]: content } : {};
  try {
    handOver({ title: byId("title").textContent, source, files }, target.dataset.to);
  } catch (error) {
    byId("fault").textContent = error.message;
  }
};
