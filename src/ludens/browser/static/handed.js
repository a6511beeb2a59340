// The game that one page hands to another: its `title`, `source` and `files`, one of which may be a class's `log`.

const KEY = "ludens-game";

export function handOver(game, address) {
  try {
    localStorage.setItem(KEY, JSON.stringify(game));
  } catch {
    throw new Error("This is too large to pass to the other page. Download it, and upload it on the other page.");
  }
  location.assign(address);
}

export function handedGame() {
  try {
    const game = JSON.parse(localStorage.getItem(KEY));
    return typeof game?.source === "string" ? { ...game, files: game.files ?? {}, title: game.title || "Your game" } : null;
  } catch {
    return null;
  }
}

export const forgetHanded = () => localStorage.removeItem(KEY);
