
// A whole figure is too wide to read on a phone, so the style sheet shows these cuts of it there: its panels, and its legend's entries.
for (const image of document.querySelectorAll("img[data-panels]")) {
  const pieces = Object.assign(document.createElement("div"), { className: "pieces", role: "img", ariaLabel: image.alt });
  for (const list of [image.dataset.panels, image.dataset.legend]) {
    const group = pieces.appendChild(document.createElement("div"));
    for (const [left, top, width, height, aspect] of JSON.parse(list)) {
      const frame = group.appendChild(document.createElement("span"));
      frame.style = `--share: ${width}; aspect-ratio: ${aspect}`;
      const copy = frame.appendChild(Object.assign(new Image(), { alt: "", src: image.dataset.narrowed ?? image.src }));
      copy.style = `width: ${100 / width}%; left: ${-100 * left / width}%; top: ${-100 * top / height}%`;
    }
  }
  image.after(pieces);
}
