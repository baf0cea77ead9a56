// Python has computed every number and drawn every frame. This only chooses which frames show.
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
    const drag = (event) => {
      if (!start) return;
      // A finger that moves up or down is scrolling the page.
      const across = Math.abs(event.clientX - start.clientX);
      if (event.pointerType !== "mouse" && across <= Math.abs(event.clientY - start.clientY)) return;
      const box = plot.getBoundingClientRect();
      slider.value = (event.clientX - box.left) / box.width;
      show();
    };
    plot.addEventListener("pointerdown", (event) => {
      start = event;
      plot.setPointerCapture(event.pointerId);
      drag(event);
    });
    plot.addEventListener("pointermove", drag);
    plot.addEventListener("lostpointercapture", () => (start = null));
  }
}
