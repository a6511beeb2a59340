// A form's state in its address. Uploads that are too large for one stay in the tab's history.

const UPLOAD = "file:";
const RUN = "!run";
const MOST_CHARACTERS = 50_000;

export function remember({ texts, files, run }) {
  const entries = new URLSearchParams(texts);
  const fits = Object.values(files).join("").length <= MOST_CHARACTERS;
  for (const name of fits ? Object.keys(files) : []) entries.set(UPLOAD + name, files[name]);
  if (run) entries.set(RUN, "");
  try {
    history.replaceState({ files }, "", `#${entries}`);
  } catch {
    // The browser limits how much is stored, and how often. The form works without.
  }
}

export function recalled() {
  if (!location.hash) return null;
  const state = { texts: {}, files: { ...history.state?.files }, run: false };
  for (const [name, text] of new URLSearchParams(location.hash.slice(1))) {
    if (name === RUN) state.run = true;
    else if (name.startsWith(UPLOAD)) state.files[name.slice(UPLOAD.length)] = text;
    else state.texts[name] = text;
  }
  return state;
}
