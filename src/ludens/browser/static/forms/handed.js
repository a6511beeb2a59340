// The game that the explorer handed over, and the line that says so.

const KEY = "ludens-game";

export function handedGame() {
  try {
    const game = JSON.parse(localStorage.getItem(KEY));
    return typeof game?.source === "string" ? game : null;
  } catch {
    return null;
  }
}

const notice = document.querySelector("#handed");
notice.hidden = !handedGame();
notice.querySelector("strong").textContent = handedGame()?.title || "the one that you were exploring";
notice.querySelector("button").onclick = () => {
  localStorage.removeItem(KEY);
  history.replaceState(null, "", location.pathname);
  location.reload();
};
