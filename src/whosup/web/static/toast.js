// Telling the user something: in the dialog if one is open, and else at the top of the page.

const dialog = document.getElementById("dialog");
const toast = document.getElementById("toast");
let fading;

const placeToTell = () => (dialog.open && dialog.querySelector(".refusal")) || toast;

export function tell(words, refused = false) {
  const place = placeToTell();
  place.textContent = words && words[0].toUpperCase() + words.slice(1);
  place.classList.toggle("refused", refused);
  if (place !== toast && refused) place.scrollIntoView({ block: "nearest" });
  clearTimeout(fading);
  fading = setTimeout(() => (toast.textContent = ""), refused ? 7000 : 4000);
}

// Adds a warning to whatever has just been told.
export function tellAsWell(words) {
  const told = placeToTell().textContent;
  tell(`${told.replace(/[^.?!]$/, "$&.")} ${words}`.trim(), true);
}
