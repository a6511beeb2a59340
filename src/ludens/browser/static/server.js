// Talking to the server. A refusal becomes an Error with the server's own sentence.

export const get = (path) => asked(path, {});

export const post = (path, body = {}, signal = undefined) =>
  asked(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body), signal });

async function asked(path, options) {
  let response;
  try {
    response = await fetch(path, options);
  } catch (error) {
    throw options.signal?.aborted ? error : new Error("The server cannot be reached. Is ludens still running?");
  }
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response;
}

// One line of work. Starting a job cancels the one before it, whose events are heard no more.
export class Job {
  #controller = null;
  #number = null;

  // Calls `heard` with each event, errors included. Gives false if the job was cancelled.
  async start(path, body, heard) {
    this.cancel();
    const { signal } = (this.#controller = new AbortController());
    try {
      for await (const event of events(await post(path, body, signal))) {
        if (signal.aborted) break;
        if (event.job) this.#number = event.job;
        else heard(event);
      }
    } catch (error) {
      if (!signal.aborted) heard({ error: error.message });
    }
    return !signal.aborted;
  }

  cancel() {
    this.#controller?.abort();
    this.#number = null;
  }

  // Unlike cancelling, this lets the job hand back what it has.
  stop() {
    if (this.#number) post(`/jobs/${this.#number}/stop`).catch(() => {});
    else this.cancel();
  }
}

async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    for (const line of lines) yield JSON.parse(line);
  }
}

// A file that the user chose, as the server takes uploads.
export function base64Of(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(";base64,")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

export function download(name, base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const link = Object.assign(document.createElement("a"), { download: name });
  link.href = URL.createObjectURL(new Blob([bytes]));
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
