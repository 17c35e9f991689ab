"use strict";

// Every frame was computed in Python. A slider only chooses the one that is shown.
for (const slider of document.querySelectorAll(".slider input")) {
  const exhibit = slider.closest(".exhibit");
  const frames = [...exhibit.querySelectorAll(".frame")];
  const show = () => {
    frames.forEach((frame, index) => (frame.hidden = index !== slider.valueAsNumber));
    const { setting } = frames[slider.valueAsNumber].dataset;
    exhibit.querySelector(".setting").textContent = setting;
    slider.setAttribute("aria-valuetext", setting);
  };
  slider.addEventListener("input", show);
  show();
}
