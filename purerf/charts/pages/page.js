// Python has computed every number and drawn every frame. This only chooses which frames show.

// A finger that scrolls the page may stray sideways by so many pixels.
const WOBBLE = 10;

for (const stage of document.querySelectorAll(".stage")) {
  const controls = [...stage.querySelectorAll("select, input")];
  const slider = stage.querySelector("input");

  const show = () => {
    const isChosen = (value, position) => Number(value) === Number(controls[position].value);
    for (const frame of stage.querySelectorAll("[data-when]")) {
      frame.hidden = !frame.dataset.when.split(" ").every(isChosen);
    }
    if (slider) {
      stage.querySelector("output").value = slider.value;
      stage.style.setProperty("--at", slider.value);
    }
  };
  stage.addEventListener("input", show);
  // After Back, the browser restores the controls without an input event.
  window.addEventListener("pageshow", show);
  show();

  for (const plot of stage.querySelectorAll(".plot")) {
    let start = null;
    let isDragging = false;
    const moveTo = (event) => {
      const box = plot.getBoundingClientRect();
      slider.value = (event.clientX - box.left) / box.width;
      show();
    };
    // The browser sends a click for a tap, and none for a scroll or a right click.
    plot.addEventListener("click", moveTo);
    plot.addEventListener("pointerdown", (event) => {
      if (event.button !== 0 || event.ctrlKey) return; // On a Mac, Control makes a right click.
      start = event;
      isDragging = event.pointerType === "mouse";
      plot.setPointerCapture(event.pointerId);
    });
    plot.addEventListener("pointermove", (event) => {
      if (!start) return;
      const across = Math.abs(event.clientX - start.clientX);
      const down = Math.abs(event.clientY - start.clientY);
      if (across > Math.max(down, WOBBLE)) isDragging = true;
      if (isDragging) moveTo(event);
    });
    plot.addEventListener("lostpointercapture", () => (start = null));
  }
}
