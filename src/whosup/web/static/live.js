// Keeps a page's regions up to date, and says when it cannot.
import { changing } from "./gestures.js";
import { fill } from "./morph.js";

const BEAT = 3000;
const PATIENCE = 4000;
// The code with which the server closes every socket when it is stopped on purpose.
const STOPPED = 1012;
const compressed = "DecompressionStream" in window ? "yes" : "no";
const address = `${location.origin.replace("http", "ws")}${document.body.dataset.live}?compressed=${compressed}`;
const lost = document.getElementById("lost");
const lostWords = lost.textContent;
// The HTML that the socket last gave for each region, which its next patch builds on.
const sent = new Map();
let socket, deadline, retry;

function connect() {
  drop();
  const opened = (socket = new WebSocket(address));
  socket.binaryType = "arraybuffer";
  // Patches build on each other, so after a fault only a new socket can put the page right.
  const failed = (error) => {
    console.error(error);
    if (opened === socket) giveUp();
  };
  // Unpacking a message takes a moment, and whatever came after it must wait its turn.
  let earlier = Promise.resolve();
  const inOrder = (read, use) => (event) => {
    earlier = earlier.then(() => read(event)).then((result) => opened === socket && use(result)).catch(failed);
  };
  socket.onmessage = inOrder(unpacked, show);
  socket.onclose = inOrder(({ code }) => code, closed);
  expect();
}

function unpacked({ data }) {
  if (typeof data === "string") return JSON.parse(data);
  return new Response(new Response(data).body.pipeThrough(new DecompressionStream("deflate"))).json();
}

function closed(code) {
  if (code === STOPPED) lost.textContent = "whosup was stopped. Waiting for it to start again…";
  giveUp();
}

function drop() {
  clearTimeout(retry);
  heard();
  socket?.close();
  socket = undefined;
}

function expect() {
  deadline ??= setTimeout(giveUp, PATIENCE);
}

function heard() {
  clearTimeout(deadline);
  deadline = undefined;
}

function show(regions) {
  heard();
  if (regions.reload) return leave();
  if (!lost.hidden) lost.textContent = lostWords;
  lost.hidden = true;
  document.body.dataset.connected = "yes";
  const ids = Object.keys(regions);
  if (!ids.length) return;
  for (const id of ids) sent.set(id, rebuilt(sent.get(id), regions[id]));
  changing(() => {
    for (const id of ids) fill(document.getElementById(id), sent.get(id));
    document.dispatchEvent(new Event("updated"));
  });
}

// A new socket gives each region whole, and then patches, which live/patches.py describes.
function rebuilt(old, change) {
  if (typeof change === "string") return change;
  const pieces = old.split("<");
  return change.flatMap((part) => (typeof part === "string" ? part : pieces.slice(...part))).join("<");
}

// A deleted fight has no page to reload.
function leave() {
  drop();
  if (location.pathname.startsWith("/fight/")) location.assign("/");
  else location.reload();
}

function giveUp() {
  drop();
  lost.hidden = false;
  document.body.dataset.connected = "no";
  retry = setTimeout(connect, 1000);
  // A socket cannot say why it was refused. The page can.
  fetch(location.href, { signal: AbortSignal.timeout?.(PATIENCE) }).then(
    (response) => [401, 403].includes(response.status) && location.reload(),
    () => {},
  );
}

// A socket that died while the phone slept still looks open, so silence counts as loss.
function beat() {
  if (socket?.readyState !== WebSocket.OPEN) return;
  socket.send("");
  expect();
}

connect();
setInterval(beat, BEAT);
addEventListener("offline", beat);
addEventListener("online", connect);
document.addEventListener("visibilitychange", () => document.hidden || connect());
