// Scales the TV to its screen, and moves it on to the next match.

import ReconnectingWebSocket from "../vendor/partysocket/ws.js";

const SCREEN = { width: 1200, height: 675 };
const ASK_MS = 2000;
const RESULTS_MS = 10000;

const tv = document.querySelector("main");
const player = document.getElementById("player");
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function scale() {
  const zoom = Math.min(innerWidth / SCREEN.width, innerHeight / SCREEN.height);
  tv.style.setProperty("--zoom", zoom);
}

/** Null while the site is away: a page loaded then would be the browser's error, and stay. */
async function interestOnOffer() {
  try {
    return (await (await fetch(tv.dataset.now)).json()).interest;
  } catch {
    return null;
  }
}

async function moveOn() {
  const isOver = () => player && !("live" in player.dataset);
  while (!isOver() && (await interestOnOffer()) <= Number(tv.dataset.interest)) await sleep(ASK_MS);
  if (isOver()) await sleep(RESULTS_MS);
  while ((await interestOnOffer()) === null) await sleep(ASK_MS);
  location.replace(location.pathname);
}

scale();
addEventListener("resize", scale);
// The house plays only while someone holds this socket.
new ReconnectingWebSocket(`${location.origin.replace("http", "ws")}/ws/lobby/`);
navigator.wakeLock?.request().catch(() => {}); // refused, the screen just sleeps as usual
moveOn();
