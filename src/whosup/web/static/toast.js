// Telling the user something: in the dialog if one is open, and else at the top of the page.

const dialog = document.getElementById("dialog");
const toast = document.getElementById("toast");
let fading;

export function tell(words, refused = false) {
  const inDialog = dialog.open && dialog.querySelector(".refusal");
  const place = inDialog || toast;
  place.textContent = words && words[0].toUpperCase() + words.slice(1);
  place.classList.toggle("refused", refused);
  if (inDialog && refused) inDialog.scrollIntoView({ block: "nearest" });
  clearTimeout(fading);
  fading = setTimeout(() => (toast.textContent = ""), refused ? 7000 : 4000);
}
