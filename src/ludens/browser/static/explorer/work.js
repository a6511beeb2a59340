// The page's jobs, and the one line that shows their progress and stops them.

import { byId } from "../dom.js";
import { Job } from "../server.js";
import { state } from "./store.js";

const jobs = new Map(), running = new Map();

// Gives false if newer work took its place.
export async function run(task, options, heard) {
  if (!jobs.has(task)) jobs.set(task, new Job());
  const ticket = {};
  running.set(task, ticket);
  tell("Working…");
  const isFinished = await jobs.get(task).start(`/explore/${task}`, { game: state.game, ...options },
    (event) => (event.progress ? tell(event.progress) : heard(event)));
  if (running.get(task) !== ticket) return false;
  running.delete(task);
  if (!isFinished) heard({ stopped: "interrupted" });
  tell(running.size ? "Working…" : "");
  return true;
}

function tell(text) {
  byId("progress").textContent = text;
  byId("working").classList.toggle("busy", running.size > 0);
  byId("stop").hidden = byId("working").querySelector("progress").hidden = !running.size;
}

export function cancelAll() {
  for (const job of jobs.values()) job.cancel();
  running.clear();
  tell("");
}

byId("stop").onclick = () => {
  for (const task of running.keys()) jobs.get(task).stop();
  tell("Stopping…");
};
