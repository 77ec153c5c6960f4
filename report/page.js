// A PNG has four pixels to the point, which is 288 to the inch.
async function picture(svg, format) {
  const text = new XMLSerializer().serializeToString(svg);
  if (format === "svg") return new Blob([text], { type: "image/svg+xml" });
  const image = new Image();
  await new Promise((loaded, failed) => {
    Object.assign(image, { onload: loaded, onerror: failed, src: "data:image/svg+xml," + encodeURIComponent(text) });
  });
  const canvas = document.createElement("canvas");
  canvas.width = 4 * svg.viewBox.baseVal.width;
  canvas.height = 4 * svg.viewBox.baseVal.height;
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise(done => canvas.toBlob(done, "image/png"));
}

for (const button of document.querySelectorAll("figure button")) {
  button.addEventListener("click", async () => {
    const figure = button.closest("figure");
    const shown = [...figure.querySelectorAll("svg")].find(svg => svg.getBoundingClientRect().width > 0);
    const link = document.createElement("a");
    link.href = URL.createObjectURL(await picture(shown, button.value));
    link.download = figure.dataset.title.replace(/[^\p{L}\p{N}_.=]+/gu, "-") + "." + button.value;
    link.click();
  });
}

// An attribute shows the boxes, so that a saved figure has them as the page does.
for (const toggle of document.querySelectorAll("figure input")) {
  toggle.addEventListener("change", () => {
    const figure = toggle.closest(".frames") ?? toggle.closest("figure");
    for (const boxes of figure.querySelectorAll(".boxes")) boxes.setAttribute("display", toggle.checked ? "inline" : "none");
    for (const other of figure.querySelectorAll("figure input")) other.checked = toggle.checked;
  });
}

// All the sliders move together, so that the page shows one time.
const sliders = document.querySelectorAll(".time input");
for (const moved of sliders) {
  moved.addEventListener("input", () => {
    for (const slider of sliders) {
      slider.value = moved.value;
      slider.closest(".frames").querySelectorAll("figure").forEach((frame, i) => frame.hidden = i + 1 !== slider.valueAsNumber);
    }
  });
}
