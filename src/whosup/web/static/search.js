// The start page's search: a rule stays if it has every word that was typed, whole or in part.
const box = document.getElementById("search");
const found = document.getElementById("found");

// Drops case, accents and punctuation.
const plain = (text) => text.normalize("NFKD").toLowerCase().replace(/[^\p{L}\p{N}\s]/gu, "");
// "R&R" is said "RnR". With its sign merely dropped, it would be found in "parry".
const spoken = (text) => plain(text.replace(/\b(\w{1,2}) ?& ?(\w)\b/g, "$1n$2"));

const rules = [...document.querySelectorAll("[data-words]")].map((row) => {
  const { words } = row.dataset;
  return { row, text: `${spoken(words)} ${plain(words.replaceAll("&", " and "))} ${plain(words)}` };
});

function filter() {
  const words = spoken(box.value).match(/\S+/g) ?? [];
  for (const { row, text } of rules) row.hidden = !words.every((word) => text.includes(word));
  for (const group of document.querySelectorAll(".rules")) group.hidden = !group.querySelector("li:not([hidden])");
  const count = rules.filter(({ row }) => !row.hidden).length;
  if (!words.length) found.textContent = "";
  else if (count) found.textContent = count === 1 ? "1 rule matches." : `${count} rules match.`;
  else found.textContent = `No rule matches “${box.value.trim()}”.`;
}

box.addEventListener("input", () => {
  filter();
  // Low on the screen, the matches would be out of sight or under a phone's keyboard.
  if (box.getBoundingClientRect().bottom > visualViewport.height * 0.6) box.parentElement.scrollIntoView();
  // Back and Reload bring this state with them, and a new visit starts clean.
  history.replaceState({ search: box.value }, "");
});

// Enter opens no rule. On a phone it puts the keyboard away.
box.addEventListener("keydown", ({ key }) => {
  if (key === "Enter" && matchMedia("(pointer: coarse)").matches) box.blur();
});

// What was typed before this module arrived comes first.
box.value ||= history.state?.search ?? "";
filter();
