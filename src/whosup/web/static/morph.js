// Changes a region in place, so that focus, scroll and half-typed input are left alone.

const keyOf = (node) => `${node.nodeName} ${node.id ?? ""} ${node.dataset?.id ?? ""}`;

export function fill(element, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  const focused = document.activeElement;
  morphChildren(element, template.content);
  // Moving an element takes its focus away.
  if (focused?.isConnected && document.activeElement !== focused) focused.focus({ preventScroll: true });
}

function morphChildren(parent, wanted) {
  const spare = new Map();
  for (const child of parent.childNodes) {
    const key = keyOf(child);
    if (spare.has(key)) spare.get(key).push(child);
    else spare.set(key, [child]);
  }
  const children = [...wanted.childNodes].map((child) => {
    const old = spare.get(keyOf(child))?.shift();
    if (old) morph(old, child);
    return old ?? child;
  });
  for (const left of spare.values()) left.forEach((child) => child.remove());
  children.forEach((child, place) => {
    if (parent.childNodes[place] !== child) parent.insertBefore(child, parent.childNodes[place] ?? null);
  });
}

function morph(old, wanted) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== wanted.nodeValue) old.nodeValue = wanted.nodeValue;
    return;
  }
  // These have contents that the page fetched or worked out for itself.
  if (old.matches("[data-fill], [data-keep]") || old.isEqualNode(wanted)) return;
  for (const { name } of [...old.attributes]) {
    if (name !== "open" && !wanted.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  morphChildren(old, wanted);
}
