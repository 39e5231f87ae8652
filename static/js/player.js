// Shows the steps that the server drew. It knows no game, and needs no element but #player.
//
// The steps come from the URL in `data-steps`, or from <script type="application/json" id="steps">.
// More arrive as `frame` events on #player, which sends `ready` once, and `seek` after every move.

/**
 * @typedef {object} Frame One step. If the viewpoint didn't see it, it has only `seq`.
 * @property {number} seq
 * @property {number} round from 1
 * @property {number} at its place on the scrubber, from 0 to 1
 * @property {Record<string, string>} panels the HTML of those that changed
 * @property {string} line for the transcript
 * @property {string} [mark] for the scrubber
 * @property {number[]} [keys] steps that are now known to be key moments
 * @property {boolean} [end]
 */

const LINES_IN_SIGHT = 30;
const LIT = "background: var(--ink); color: var(--page); box-shadow: 0 0 0 2px var(--ink)";

const player = document.getElementById("player");
const one = (selector) => player.querySelector(selector);
const all = (selector) => [...player.querySelectorAll(selector)];
const is = (state) => player.hasAttribute(`data-${state}`);
const become = (state, on) => player.toggleAttribute(`data-${state}`, on);

const range = one(".scrubber input");
const lines = one("[data-lines]");
const marks = one("[data-marks]");
const tabs = all("[data-body]");
const slots = new Map(all("[data-panel]").map((slot) => [slot.dataset.panel, slot]));

/** @type {Frame[]} The steps seen, in order. The cursor is an index into it. */
const frames = [];
/** @type {Map<string, {index: number, html: string}[]>} Each panel's versions, in order. */
const versions = new Map();
const painted = new Map();
const keyMoments = new Set();
let cursor = -1;
let playTimer, hidingTimer, addressTimer;
let addressedAt = 0;
let tabbedTo;
/** The tab whose link led here. It stays as it was, so that its other links can be followed too. */
let heldTab;

// Taking steps in

/** @param {Frame[]} batch */
function receive(batch) {
  const fresh = batch.filter((frame) => frame.seq > Number(player.dataset.last ?? -1));
  if (!fresh.length) return;
  player.dataset.last = fresh.at(-1).seq;
  const seen = fresh.filter((frame) => frame.panels);
  for (const frame of seen) {
    const index = frames.push(frame) - 1;
    for (const [name, html] of Object.entries(frame.panels)) {
      if (!versions.has(name)) versions.set(name, []);
      versions.get(name).push({ index, html });
    }
    frame.keys?.forEach((step) => keyMoments.add(step));
  }
  // The strips have a piece for every frame. Each is laid out once, and clipped until it is due.
  lines?.insertAdjacentHTML("beforeend", seen.map((frame) => frame.line).join(""));
  marks?.insertAdjacentHTML("beforeend", seen.map((frame) => frame.mark ?? "<div></div>").join(""));
  if (range) range.max = player.dataset.last;
}

async function fetchSteps() {
  for (let delay = 500; ; delay = Math.min(2 * delay, 8000)) {
    try {
      const response = await fetch(player.dataset.steps);
      const steps = await response.json();
      // A copy from the server's cache can be a moment older than the page.
      if (steps.length > Number(player.dataset.step)) return steps;
    } catch {
      say("[data-trouble]", "The other steps didn’t load. Trying again…");
    }
    await new Promise((resolve) => setTimeout(resolve, delay));
  }
}

// Moving the cursor

const lastIndex = () => frames.length - 1;
const indexOf = (step) => Math.max(frames.findLastIndex((frame) => frame.seq <= step), 0);
const endsRound = (index) => {
  const next = frames[index + 1];
  return !next || next.end || next.round !== frames[index].round;
};
const isKey = (index) => keyMoments.has(frames[index].seq);
const before = (test) => frames.findLastIndex((_, index) => index < cursor && test(index));
const after = (test) => frames.findIndex((_, index) => index > cursor && test(index));

/** Where each control leads; -1 is nowhere. */
const destinations = {
  first: () => 0,
  previous_round: () => before(endsRound),
  previous: () => cursor - 1,
  next: () => Math.min(cursor + 1, lastIndex()),
  next_round: () => after(endsRound),
  last: lastIndex,
  live: lastIndex,
  previous_key: () => before(isKey),
  next_key: () => after(isKey),
};

/** The viewer's own move: it pauses, unless it is a jump to the newest step of a live match. */
function seek(index, follow = false, fromTab = null) {
  if (!frames[index]) return;
  setMotion(follow && is("live") ? "following" : null);
  goTo(index, fromTab);
}

const go = (name) => seek(destinations[name](), name === "last" || name === "live");

function goTo(index, fromTab = null) {
  if (!frames[index]) return;
  cursor = index;
  heldTab = fromTab;
  paint();
  updateAddressSoon();
  player.dispatchEvent(new Event("seek"));
}

/** @param {"playing" | "following" | null} motion */
function setMotion(motion) {
  clearTimeout(playTimer);
  become("playing", motion === "playing");
  become("following", motion === "following");
  one("[data-play]")?.setAttribute("aria-label", motion ? "Pause" : "Play");
}

function togglePlay() {
  if (is("playing") || is("following")) return seek(cursor);
  if (cursor < 0) return;
  setMotion("playing");
  playOn(cursor === lastIndex() && !is("live") ? 0 : destinations.next());
}

function playOn(index) {
  if (index === lastIndex()) setMotion(is("live") ? "following" : null);
  goTo(index);
  if (is("playing")) playTimer = setTimeout(() => playOn(cursor + 1), readingTime());
}

function readingTime() {
  const letters = slots.get("sentence")?.textContent.length ?? 0;
  return (800 + 40 * letters) / Number(one("[data-speed]")?.value ?? 1);
}

// Painting

function paint() {
  if (cursor < 0) return;
  if (lines) clipTranscript();
  if (marks) clipMarks();
  const changed = paintPanels();
  paintControls();
  showNewWords(changed);
}

const htmlAt = (name, index) => versions.get(name).findLast((it) => it.index <= index)?.html ?? "";

/** Returns the slots that it changed. The rest keep any selection or choice made in them. */
function paintPanels() {
  const resting = tabs.filter((it) => it.hidden || it === heldTab).map((it) => it.dataset.body);
  const changed = [];
  for (const name of versions.keys()) {
    if (resting.includes(groupOf(name))) continue;
    const html = htmlAt(name, cursor);
    const slot = html !== (painted.get(name) ?? "") && (slots.get(name) ?? addSlot(name));
    if (!slot) continue;
    slot.innerHTML = html;
    painted.set(name, html);
    changed.push(slot);
  }
  return changed;
}

/** Scrolls long notes to their first new word. */
function showNewWords(changed) {
  const tops = changed.flatMap((slot) => {
    const box = slot.closest(".jottings");
    return box ? [[box, (slot.querySelector("ins")?.offsetTop ?? 0) - box.clientHeight / 2]] : [];
  });
  for (const [box, top] of tops) box.scrollTop = top;
}

const groupOf = (name) => (name.includes("/") ? name.split("/")[0] : "");

/** Makes room for a panel named "group/key", in order of name. */
function addSlot(name) {
  const group = one(`[data-group="${groupOf(name)}"]`);
  if (!group) return null;
  const slot = document.createElement("div");
  slot.dataset.panel = name;
  group.insertBefore(slot, [...group.children].find((it) => it.dataset.panel > name) ?? null);
  slots.set(name, slot);
  return slot;
}

/** The transcript's box is anchored at its foot, so it follows until the viewer scrolls it. */
function clipTranscript() {
  const line = lines.children[cursor];
  const clip = lines.parentElement;
  const height = line.offsetTop + line.offsetHeight;
  const scrolled = clip.parentElement.scrollTop;
  const growth = height - clip.offsetHeight;
  lines.querySelector("[aria-current]")?.removeAttribute("aria-current");
  line.setAttribute("aria-current", "step");
  clip.style.height = `${height}px`;
  if (scrolled < -2 && growth) clip.parentElement.scrollTop = scrolled - growth;
  // Clipped lines must also be hidden from screen readers and searches, but that can wait.
  const hideAhead = (start, end) => {
    for (let at = start; at <= end; at++) lines.children[at]?.classList.toggle("ahead", at > cursor);
  };
  hideAhead(cursor - LINES_IN_SIGHT, cursor + 1);
  clearTimeout(hidingTimer);
  hidingTimer = setTimeout(() => hideAhead(0, lastIndex()), 100);
}

function clipMarks() {
  const { round } = frames[cursor];
  marks.style.clipPath = `inset(0 calc(100% - 100% * ${round} / var(--rounds)) 0 0)`;
  for (const mark of marks.querySelectorAll(".ahead")) mark.classList.remove("ahead");
  for (let at = cursor + 1; frames[at]?.round === round; at++) marks.children[at].className = "ahead";
}

function paintControls() {
  const frame = frames[cursor];
  player.dataset.step = frame.seq;
  if (range) {
    range.value = frame.seq;
    range.setAttribute("aria-valuetext", `Step ${frame.seq}, ${slots.get("round")?.textContent}`);
  }
  one("[data-playhead]")?.style.setProperty("--at", frame.at);
  const behind = lastIndex() - cursor;
  say("[data-behind]", behind ? `${behind} step${behind === 1 ? "" : "s"} behind` : "");
  for (const link of all("a[data-follow], a[data-tab]")) {
    const staysLive = is("following") && link.pathname === location.pathname;
    link.href = withStep(link.href, staysLive ? null : frame.seq);
  }
  for (const link of all("a[data-go]:not([data-go=live])")) {
    link.href = withStep(link.href, (frames[destinations[link.dataset.go]()] ?? frame).seq);
  }
}

function say(selector, text) {
  for (const element of all(selector)) if (element.textContent !== text) element.textContent = text;
}

function showTab(name) {
  heldTab = null;
  for (const body of tabs) body.hidden = body.dataset.body !== name;
  for (const link of all("[data-tab]")) link.ariaCurrent = link.dataset.tab === name ? "true" : null;
  paint();
}

// Links

function withStep(address, step) {
  const url = new URL(address);
  url.searchParams.delete("round");
  if (step === null) url.searchParams.delete("step");
  else url.searchParams.set("step", step);
  return url;
}

/** What is on screen, with or without the position. */
function address(withPosition) {
  const url = withStep(location.href, withPosition && cursor >= 0 ? frames[cursor].seq : null);
  const tab = one("[data-tab][aria-current]:not(:first-child)")?.dataset.tab;
  if (tab) url.searchParams.set("tab", tab);
  else url.searchParams.delete("tab");
  return url;
}

/** At most three times a second, which is all that Safari allows. */
function updateAddressSoon() {
  if (!is("ready")) return;
  addressTimer ??= setTimeout(() => {
    addressTimer = null;
    addressedAt = performance.now();
    history.replaceState(null, "", address(!is("following")));
  }, addressedAt + 334 - performance.now());
}

/** Fills in `{query}` in every `data-link`: an input's value, a link's href or an image's src. */
function paintShare() {
  const query = address(one("[data-positioned]").checked).search;
  for (const element of all("[data-link]")) {
    const property = { A: "href", IMG: "src" }[element.tagName] ?? "value";
    element[property] = element.dataset.link.replaceAll("{query}", query);
  }
  say("[data-copy]", "Copy");
}

async function copy(button) {
  const field = button.parentElement.querySelector("input, textarea");
  field.select();
  // Plain HTTP, which is how a local network sees the site, has no clipboard API.
  const copied = await (navigator.clipboard?.writeText(field.value).then(() => true, () => false));
  button.textContent = copied || document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
}

// Input

const KEYS = {
  ArrowLeft: "previous", ArrowRight: "next", ArrowUp: "previous_round", ArrowDown: "next_round",
  Home: "first", End: "last", p: "previous_key", n: "next_key",
};
const hasModifier = (event) => event.ctrlKey || event.metaKey || event.altKey;

function onKey(event) {
  const { key, target } = event;
  if (hasModifier(event) || (event.shiftKey && key !== "?")) return;
  if (target !== range && target.closest("input, textarea, select")) return;
  if (key === "?") one("#keys")?.togglePopover();
  else if (one(".dialog:popover-open")) return;
  else if (key === " " && !target.closest("button, summary")) togglePlay();
  else if (KEYS[key] && !scrollsWith(target, key)) go(KEYS[key]);
  else return;
  event.preventDefault();
}

/** A box that was tabbed to keeps its arrows, or a keyboard could not scroll it. */
function scrollsWith(target, key) {
  return target === tabbedTo && /Up|Down/.test(key) && target.scrollHeight > target.clientHeight;
}

function onClick(event) {
  const control = event.target.closest("a, button");
  if (!control || hasModifier(event) || event.shiftKey) return;
  const { go: destination, tab, play, follow, copy: copies } = control.dataset;
  const step = follow === undefined && /^\?step=(\d+)/.exec(control.getAttribute("href"))?.[1];
  if (destination) go(destination);
  else if (play !== undefined) togglePlay();
  else if (copies !== undefined) copy(control);
  else if (tab) {
    showTab(tab);
    updateAddressSoon();
  } else if (step) seek(indexOf(Number(step)), false, control.closest("[data-body]"));
  else return;
  event.preventDefault();
}

/** Rounds have equal columns but not equal steps, so a pointer goes by the picture, not the input. */
function listenToScrubber() {
  let dragging = false;
  const drag = (event) => {
    const { left, width } = range.getBoundingClientRect();
    const index = frames.findIndex((frame) => frame.at >= (event.clientX - left) / width);
    seek(index < 0 ? lastIndex() : index, index < 0);
  };
  range.addEventListener("pointerdown", (event) => {
    dragging = true;
    range.setPointerCapture(event.pointerId);
    drag(event);
  });
  range.addEventListener("pointermove", (event) => dragging && drag(event));
  range.addEventListener("lostpointercapture", () => setTimeout(() => (dragging = false)));
  range.addEventListener("input", () => {
    const step = Number(range.value);
    if (dragging) range.value = player.dataset.step;
    else seek(step === frames[cursor]?.seq + 1 ? destinations.next() : indexOf(step));
  });
}

function listenToPointing() {
  const style = document.head.appendChild(document.createElement("style"));
  let lit;
  player.addEventListener("pointerover", (event) => {
    const key = event.target.closest("[data-k]")?.dataset.k;
    if (key === lit) return;
    lit = key;
    style.textContent = key ? `#player [data-k="${CSS.escape(key)}"] {${LIT}}` : "";
  });
}

function listenToShare() {
  one("#share")?.addEventListener("beforetoggle", (event) => {
    if (event.newState !== "open") return;
    one("[data-positioned]").checked = !is("following");
    paintShare();
  });
  one("[data-positioned]")?.addEventListener("change", paintShare);
}

function onFrame(event) {
  receive([event.detail]);
  catchUp();
}

function catchUp() {
  const ended = frames.at(-1)?.end;
  const follows = is("following") || cursor < 0;
  become("ended", Boolean(ended));
  if (ended) become("live", false);
  if (ended && is("following")) setMotion(null);
  if (follows) goTo(lastIndex());
  else paint();
}

// Starting

/** A file on disk has no server to read its address. */
function linkedIndex() {
  const query = new URLSearchParams(location.search);
  const [step, round] = ["step", "round"].map((name) => parseInt(query.get(name)));
  if (!isNaN(step)) return indexOf(step);
  if (isNaN(round)) return cursor;
  return Math.max(frames.findLastIndex((it) => it.round <= Math.max(round, 1) && !it.end), 0);
}

const inline = document.getElementById("steps");
const steps = inline ? JSON.parse(inline.textContent) : await fetchSteps();
say("[data-trouble]", "");
lines?.replaceChildren();
lines?.setAttribute("data-whole", "");
marks?.replaceChildren();
receive(steps);
cursor = frames.findLastIndex((frame) => frame.seq <= Number(player.dataset.step));
for (const name of versions.keys()) painted.set(name, htmlAt(name, cursor));
goTo(inline ? linkedIndex() : cursor);

document.addEventListener("keydown", onKey);
document.addEventListener("keyup", (event) => event.key === "Tab" && (tabbedTo = event.target));
player.addEventListener("click", onClick);
player.addEventListener("frame", onFrame);
player.addEventListener("halt", () => {
  become("live", false);
  if (is("following")) seek(cursor);
});
if (range) listenToScrubber();
if (lines) new ResizeObserver(paint).observe(lines);
listenToPointing();
listenToShare();
become("ready", true);
if (is("live")) catchUp();
player.dispatchEvent(new Event("ready"));
