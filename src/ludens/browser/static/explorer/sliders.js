// A slider and a box for each parameter. The box also takes a fraction, or a value beyond the slider.

import { byId, element } from "../dom.js";

let drawn = "";

function numberIn(text) {
  const [top, bottom = 1] = text.replace("%", "/100").split("/");
  return top / bottom;
}

function rangeOf(parameter, value) {
  const size = Math.abs(value);
  if (parameter.range === "whole") return { min: Math.min(value, 1), max: Math.max(2 * value, 6), step: 1 };
  if (parameter.range === "probability" || (value > 0 && value < 1)) return { min: 0, max: 1, step: 0.01 };
  const max = Math.ceil(Math.max(2 * size, 5)), step = 10 ** Math.floor(Math.log10(max / 20));
  return { min: parameter.range === "positive" ? step : value <= 0 ? -max : 0, max, step };
}

function row(parameter, set) {
  const { name, meaning } = parameter, usual = numberIn(parameter.default || "10");
  const slider = element("input", { type: "range", "aria-label": `${name}, slider`, hidden: Number.isNaN(usual) });
  const box = element("input", { "aria-label": name, placeholder: parameter.default || "none", autocomplete: "off" });
  Object.assign(slider, rangeOf(parameter, usual));
  slider.oninput = () => set(name, (box.value = slider.value));
  box.oninput = () => set(name, box.value.trim());
  return element("div", { className: "slider" }, element("span", {}, name), slider, box,
    meaning && element("span", { className: "hint" }, meaning));
}

export function drawSliders(parameters, values, set) {
  const rows = byId("sliders"), signature = JSON.stringify(parameters);
  if (signature !== drawn) rows.replaceChildren(...parameters.map((own) => row(own, set)));
  drawn = signature;
  byId("parameters").hidden = !parameters.length;
  parameters.forEach((own, k) => {
    const [slider, box] = rows.children[k].querySelectorAll("input");
    const text = Object.hasOwn(values, own.name) ? values[own.name] : own.default, value = numberIn(text || "0");
    if (box !== document.activeElement || (box.value && box.value.trim() !== text)) box.value = text;
    if (Number.isFinite(value) && text) Object.assign(slider, { min: Math.min(slider.min, value), max: Math.max(slider.max, value) });
    slider.value = value;
  });
}
