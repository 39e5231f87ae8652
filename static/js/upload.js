// Sends dropped or chosen files one at a time, so that each has its own verdict.

const form = document.querySelector("#upload");
const outcomes = document.querySelector("#outcomes");
const progress = document.querySelector("#progress");
const [status, stop, bar] = progress.children;
const maxMegabytes = Number(form.dataset.maxMegabytes);

/** @type {File[]} Those of the current run. More may be dropped while it goes on. */
let queue = [];

/** @param {File[]} files */
async function send(files) {
  const isRunning = queue.length > 0;
  queue = queue.concat(files);
  if (isRunning) return;
  const stopping = new AbortController();
  stop.onclick = () => stopping.abort();
  progress.hidden = stop.hidden = false;
  let done = 0;
  let opened = 0;
  while (done < queue.length && !stopping.signal.aborted) {
    status.textContent = `Checking ${done + 1} of ${queue.length}`;
    Object.assign(bar, { max: queue.length, value: done });
    const row = await outcomeOf(queue[done], stopping);
    if (!row) break;
    const link = row.querySelector("a");
    if (link && queue.length === 1 && !outcomes.children.length) location.assign(link.href);
    // Refusals go first, where they are seen.
    link ? outcomes.append(row) : outcomes.prepend(row);
    opened += link ? 1 : 0;
    bar.value = ++done;
  }
  const counts = { opened, refused: done - opened, "not sent": queue.length - done };
  const parts = Object.entries(counts).filter(([, count]) => count);
  status.textContent = parts.map(([word, count]) => `${count} ${word}`).join(", ") || "No files";
  stop.hidden = true;
  queue = [];
}

/**
 * The file's row, or null if the person stopped it. What no later file would escape stops the run.
 * @param {File} file
 * @param {AbortController} stopping
 */
async function outcomeOf(file, stopping) {
  if (file.size > maxMegabytes * 2 ** 20) return refusal(file, `it is over ${maxMegabytes} MB`);
  const body = new FormData(form);
  body.set("files", file);
  body.set("rows", "");
  try {
    const response = await fetch(form.action, { method: "POST", body, signal: stopping.signal });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (![200, 400].includes(response.status)) stopping.abort();
    return page.querySelector("body > li") ?? refusal(file, `the site answered ${response.status}`);
  } catch (error) {
    return error.name === "AbortError" ? null : refusal(file, "it could not be read or sent");
  }
}

/** @param {File} file @param {string} why */
function refusal(file, why) {
  const row = document.querySelector("#refused").content.firstElementChild.cloneNode(true);
  row.querySelector("b").textContent = file.name;
  row.querySelector("p").textContent = why;
  return row;
}

/** @param {FileSystemEntry} entry @returns {Promise<File[]>} */
async function filesIn(entry) {
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const reader = entry.createReader();
  const files = [];
  for (;;) {
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!entries.length) return files.flat();
    for (const child of entries) if (!child.name.startsWith(".")) files.push(await filesIn(child));
  }
}

for (const part of form.querySelectorAll("[data-plain], [data-scripted]")) {
  part.hidden = !part.hidden;
}
for (const button of form.querySelectorAll("[data-choose]")) {
  const input = document.getElementById(button.dataset.choose);
  button.onclick = () => input.click();
  input.onchange = () => {
    send([...input.files].filter((file) => !file.webkitRelativePath.includes("/.")));
    input.value = "";
  };
}
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  form.classList.add("dragging");
});
document.addEventListener("dragleave", () => form.classList.remove("dragging"));
document.addEventListener("drop", async (event) => {
  event.preventDefault();
  form.classList.remove("dragging");
  const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
  const dropped = items.map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry ? filesIn(entry) : [item.getAsFile()];
  });
  send((await Promise.all(dropped)).flat());
});
