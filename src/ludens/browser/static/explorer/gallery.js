// The first page: the ways to start.

import { byId } from "../dom.js";
import { base64Of } from "../server.js";
import { node, tableNodes } from "./sketch.js";

const sketch = (players, form, nodes) => ({ sketch: { title: "My game", players, form, head: [], nodes } });
const BLANKS = {
  table: sketch(["Row", "Column"], "table", tableNodes(["Up", "Down"], ["Left", "Right"], () => ["0", "0"])),
  tree: sketch(["Ann", "Bob"], "", [
    node(0, "", { mover: 0 }), node(1, "Left", { payoffs: ["0", "0"] }), node(1, "Right", { payoffs: ["0", "0"] }),
  ]),
  text: {
    text: "title: My game\na = 13\nAnn chooses x from 0 to 6 by 2\nBob chooses y from 0 to 6 by 2\n" +
      "price = max(a - x - y, 0)\nAnn gets (price - 1) * x\nBob gets (price - 1) * y\n",
  },
};

export function setUpGallery(begin) {
  const open = async (file) => begin({ file: file.name.replace(/[:\\]/g, "-"), content: await base64Of(file) });
  for (const own of document.querySelectorAll("[data-blank]")) {
    own.onclick = () => begin(structuredClone(BLANKS[own.dataset.blank]), { view: own.dataset.blank });
  }
  byId("choose").onclick = () => byId("upload").click();
  byId("upload").onchange = ({ target }) => target.files[0] && open(target.files[0]).then(() => (target.value = ""));
  byId("paste").onclick = ({ target }) => {
    target.ariaExpanded = !(byId("pasting").hidden = !byId("pasting").hidden);
    byId("pasted").focus();
  };
  byId("pasting").onsubmit = (event) => {
    event.preventDefault();
    const { value } = byId("pasted");
    open(new File([value], value.includes("\t") ? "pasted.tsv" : "pasted.csv"));
  };
  byId("search").oninput = ({ target }) => search(target.value.toLowerCase().split(/\s+/));
}

function search(words) {
  const sections = [...byId("gallery").querySelectorAll("section")];
  for (const section of sections) {
    for (const tile of section.querySelectorAll("a")) {
      const text = `${tile.dataset.words} ${tile.textContent}`.toLowerCase();
      tile.hidden = !words.every((word) => text.includes(word));
    }
    section.hidden = !section.querySelector("a:not([hidden])");
  }
  byId("nothing").hidden = sections.some((section) => !section.hidden);
}
