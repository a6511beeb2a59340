// What is on screen, its history for undo, and the address that reproduces it.
// A game has one of `name`, `text`, `sketch` and `file`, and the sliders' `values`.

const GAME = ["name", "text", "file", "content", "kind"];
const SCREEN = ["view", "open", "concept", "step", "start"];
// The address holds the game, which allows an upload of about 350 kB. A larger one is kept only in
// its tab.
const LONGEST_ADDRESS = 500_000;
const PAUSE = 1000;

export const state = { game: null, screen: {} };
let past = [], future = [], last = {}, timer;

export const canUndo = () => past.length > 0;
export const canRedo = () => future.length > 0;

// Quick changes through one control, such as a drag or a typed word, are undone together.
export function change(game, control) {
  if (!control || control !== last.control || Date.now() - last.time > PAUSE) past.push(state.game);
  last = { control, time: Date.now() };
  future = [];
  state.game = game;
  save();
}

export const undo = () => travel(past, future);
export const redo = () => travel(future, past);

function travel(from, to) {
  if (!from.length) return false;
  to.push(state.game);
  [state.game, last] = [from.pop(), {}];
  save();
  return true;
}

export function begin(game, screen = {}) {
  history.pushState(null, "", "#");
  Object.assign(state, { game, screen });
  [past, future] = [[], []];
  save();
}

export function show(screen) {
  Object.assign(state.screen, screen);
  save();
}

// Browsers ration changes of address, so it follows a moment later. The tab's storage does not wait.
function save() {
  keep();
  clearTimeout(timer);
  timer = setTimeout(() => {
    const fragment = address();
    history.replaceState(null, "", `#${fragment.length > LONGEST_ADDRESS ? "too-large" : fragment}`);
    keep();
  }, 300);
}

function keep() {
  const kept = { hash: location.hash, state, past: past.slice(-30), future: future.slice(-30) };
  for (const own of [kept, { ...kept, past: [], future: [] }]) {
    try {
      return sessionStorage.setItem("ludens-explorer", JSON.stringify(own));
    } catch {
      sessionStorage.removeItem("ludens-explorer"); // It is full.
    }
  }
}

function address() {
  const { game, screen } = state, query = new URLSearchParams();
  for (const key of GAME) if (game[key] !== undefined) query.set(key, game[key]);
  if (game.sketch) query.set("sketch", JSON.stringify(game.sketch));
  for (const [name, value] of Object.entries(game.values ?? {})) query.set(`.${name}`, value);
  for (const key of SCREEN) if (screen[key]) query.set(key, screen[key]);
  return query.toString();
}

export function restore(isReload) {
  clearTimeout(timer);
  const kept = JSON.parse(sessionStorage.getItem("ludens-explorer"));
  if (kept?.hash === location.hash && (isReload || location.hash)) {
    ({ past, future } = kept);
    return Object.assign(state, kept.state);
  }
  const entries = [...new URLSearchParams(location.hash.slice(1))];
  const among = (keys) => Object.fromEntries(entries.filter(([key]) => keys.includes(key)));
  const values = entries.filter(([key]) => key[0] === ".").map(([key, value]) => [key.slice(1), value]);
  const game = { ...among([...GAME, "sketch"]), values: Object.fromEntries(values) };
  try {
    if (game.sketch) game.sketch = JSON.parse(game.sketch);
  } catch {
    game.sketch = "cut short"; // The server then says that it is malformed.
  }
  const isGiven = ["name", "text", "file", "sketch"].some((key) => key in game);
  [past, future] = [[], []];
  Object.assign(state, { game: isGiven ? game : null, screen: among(SCREEN) });
  keep();
}
