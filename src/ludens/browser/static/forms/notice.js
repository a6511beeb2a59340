// The line that says which game was handed over.

import { byId } from "../dom.js";
import { forgetHanded, handedGame } from "../handed.js";

const notice = byId("handed"), game = handedGame();
notice.hidden = !game;
notice.querySelector("strong").textContent = game?.log ? `${game.title}, with the class's log` : game?.title;
notice.querySelector("button").onclick = () => {
  forgetHanded();
  history.replaceState(null, "", location.pathname);
  location.reload();
};
