// Owns the socket of a live match, and hands its steps to the player as `frame` events.

import ReconnectingWebSocket from "../vendor/partysocket/ws.js";

const player = document.getElementById("player");

/** What to say after a close code that leaves nothing to come back for. */
const FAREWELLS = {
  4404: "This match has been deleted or made private.",
  4500: "This match failed, and will not go on. What was played can still be watched.",
};

function say(selector, text) {
  for (const element of player.querySelectorAll(selector)) element.textContent = text;
}

function showThinking(aliases) {
  for (const seat of player.querySelectorAll("[data-seat]")) {
    seat.toggleAttribute("data-thinking", aliases.includes(seat.dataset.seat));
  }
  const who = aliases.length > 2 ? `${aliases.length} seats` : aliases.join(" and ");
  say("[data-thinkers]", who && `${who} thinking…`);
}

function address() {
  const url = new URL(player.dataset.socket, location.href);
  url.protocol = url.protocol.replace("http", "ws");
  if (player.dataset.last) url.searchParams.set("after", player.dataset.last);
  return url.href;
}

function connect() {
  // The jitter keeps a crowd from coming back all at once after a restart.
  const jitter = 1 + Math.random();
  const socket = new ReconnectingWebSocket(address, [], {
    minReconnectionDelay: 400 * jitter,
    maxReconnectionDelay: 4000 * jitter,
  });
  let notice;
  socket.addEventListener("open", () => say("[data-trouble]", ""));
  socket.addEventListener("message", (event) => {
    const frame = JSON.parse(event.data);
    if ("seq" in frame) player.dispatchEvent(new CustomEvent("frame", { detail: frame }));
    if ("watching" in frame) say("[data-watching]", `${frame.watching.toLocaleString()} watching`);
    if ("thinking" in frame) showThinking(frame.thinking);
    if ("notice" in frame) notice = frame.notice;
  });
  socket.addEventListener("close", (event) => {
    showThinking([]);
    // The library reports a failed attempt as code 1000 too, so only the last step proves the end.
    const over = event.code in FAREWELLS || !("live" in player.dataset);
    say("[data-trouble]", over ? "" : "Connection lost. Reconnecting…");
    if (!over) return;
    socket.close();
    say("[data-notice]", notice ?? FAREWELLS[event.code] ?? "");
    player.dispatchEvent(new Event("halt"));
  });
}

if ("ready" in player.dataset) connect();
else player.addEventListener("ready", connect);
