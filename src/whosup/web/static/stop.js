// The start page's button that stops the server.
import { post } from "./send.js";

const QUESTION = "Stop whosup? Everything is saved. The players' phones and the display will wait until you start it again.";
const button = document.getElementById("stop-whosup");

button.addEventListener("click", async () => {
  if (!confirm(QUESTION)) return;
  button.disabled = true;
  const stopped = await post("/stop", {});
  button.disabled = false;
  if (!stopped) return;
  // There is no server left to ask for a page, so this one came with the start page.
  document.querySelector(".bar").remove();
  document.querySelector("main").replaceWith(document.getElementById("stopped").content);
  document.querySelector("h1").focus();
});
