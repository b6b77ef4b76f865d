// The library's page: its search, and the rest of a long group.
import { open } from "./dialog.js";
import { Finder } from "./finder.js";
import { fetchText } from "./send.js";

const box = document.getElementById("search");
const area = document.getElementById("found");

const finder = new Finder({
  box,
  area,
  address: () => `/library/search?${new URLSearchParams({ typed: box.value.trim() })}`,
  usual: () => area.querySelector("[role=option]"),
});

function search() {
  finder.ask();
  document.getElementById("groups").hidden = !area.hidden;
}

box.addEventListener("input", () => {
  search();
  // Saving a sheet reloads the page, which then shows the same matches.
  history.replaceState({ search: box.value }, "");
});

box.addEventListener("keydown", async ({ key }) => {
  const option = key === "Enter" && (await finder.settled());
  if (option) open(option.dataset.open);
});

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-more]");
  const html = button && (await fetchText(button.dataset.more));
  if (!html || !button.isConnected) return;
  const last = button.parentElement.previousElementSibling;
  button.parentElement.outerHTML = html;
  last.nextElementSibling?.querySelector("button").focus({ preventScroll: true });
});

// What was typed before this module arrived comes first.
box.value ||= history.state?.search ?? "";
search();
