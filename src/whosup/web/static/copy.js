// Copying a button's data-copy. Plain http has no clipboard API, so the text is selected and copied.

const SAID_FOR = 4000;
let fading;

export function copy(button) {
  const status = button.nextElementSibling;
  button.parentElement.querySelector("textarea")?.remove();
  const area = Object.assign(document.createElement("textarea"), { value: button.dataset.copy, readOnly: true, rows: 6 });
  area.setAttribute("aria-label", "The text to copy");
  // Beside the button, since nothing outside an open dialog can be selected.
  status.after(area);
  area.focus({ preventScroll: true });
  area.setSelectionRange(0, area.value.length);
  clearTimeout(fading);
  if (!document.execCommand("copy")) {
    status.textContent = "This browser would not copy it. Copy the selected text yourself.";
    return;
  }
  area.remove();
  button.focus({ preventScroll: true });
  status.textContent = "Copied, as Markdown. Paste it into your post.";
  fading = setTimeout(() => document.querySelectorAll("[data-copy] + [role=status]").forEach((each) => each.replaceChildren()), SAID_FOR);
}
