import { byId, element } from "../dom.js";

export const amount = (value) =>
  value === null ? "none" : (+value.toPrecision(Math.abs(value) < 1000 ? 4 : 7)).toString().replace("-", "−");
export const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function complain(text) {
  byId("error").textContent = text;
}

// Does something that a person asked for, and shows why if it fails.
export async function attempt(action) {
  complain("");
  try {
    return await action();
  } catch (error) {
    complain(error.message);
  }
}

export function table(headings, rows, className = "plain") {
  const cell = (content, k) => element(k ? "td" : "th", k ? {} : { scope: "row" }, content);
  return element("table", { className },
    element("thead", {}, element("tr", {}, headings.map((own) => element("th", { scope: "col" }, own)))),
    element("tbody", {}, rows.map((row) => element("tr", {}, row.map(cell)))));
}

export function instructionsField(role, value) {
  return element("label", {}, `Instructions for ${role === "Everyone" ? "everyone" : role}`,
    element("textarea", { value, rows: 4, maxLength: 4000, "data-role": role }));
}

export const instructionsIn = (parent) =>
  Object.fromEntries([...parent.querySelectorAll("textarea")].map((own) => [own.dataset.role, own.value]));

// Shows each new state of a page, through sleeps and restarts. Gives the status of a refusal.
export async function follow(path, show) {
  let version = null, controller, wasLost = false;
  const wake = () => document.hidden || controller.abort();
  document.addEventListener("visibilitychange", wake);
  for (;;) {
    controller = new AbortController();
    const patience = setTimeout(() => controller.abort(), 30_000);
    let state = null;
    try {
      const response = await fetch(version === null ? path : `${path}?after=${version}`, { signal: controller.signal });
      if (response.status === 403 || response.status === 404) {
        document.removeEventListener("visibilitychange", wake);
        return response.status;
      }
      if (!response.ok) throw Object.assign(new Error(), { reason: await response.text() });
      state = await response.json();
    } catch (error) {
      if (!controller.signal.aborted) {
        complain(error.reason ?? "The connection is lost. Your place is kept, and this page keeps trying.");
        wasLost = true;
        await new Promise((resolve) => setTimeout(resolve, 1000 + 1000 * Math.random()));
      }
    } finally {
      clearTimeout(patience);
    }
    version = state?.version ?? null;
    if (state && wasLost) complain("");
    if (state) show(state), (wasLost = false);
  }
}
