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
    const link = document.createElement("a");
    link.href = URL.createObjectURL(await picture(figure.querySelector("svg"), button.value));
    link.download = figure.dataset.title.replace(/[^\p{L}\p{N}_.=]+/gu, "-") + "." + button.value;
    link.click();
  });
}

// An attribute shows the boxes, so that a saved figure has them as the page does.
for (const toggle of document.querySelectorAll("figure input")) {
  toggle.addEventListener("change", () => {
    toggle.closest("figure").querySelector(".boxes").setAttribute("display", toggle.checked ? "inline" : "none");
  });
}
