// The time slider. It steps through the moments at which memories arrived or changed, so that
// quiet years take no room.
"use strict";

const PLAY_MS = 9000;
const moments = [
  ...new Set(memories.flatMap(({ firstAt, past = [] }) => [firstAt, ...past.map(({ until }) => until)])),
].sort((a, b) => a - b);
const lastStep = moments.length - 1;
let nextPlayFrame = null;

byId("timeline").hidden = lastStep < 1;
byId("time").max = Math.max(0, lastStep);
watch(["until"], () => {
  if (moments.length) showStep(Math.max(0, moments.findLastIndex((moment) => moment <= view.until)));
});

byId("time").addEventListener("input", ({ target }) => {
  pause();
  goToStep(target.valueAsNumber);
});
byId("play").addEventListener("click", () => (nextPlayFrame === null ? play() : pause()));

function showStep(step) {
  byId("time").value = step;
  byId("date").textContent = DATE_FORMAT.format(moments[step]);
  byId("time").setAttribute("aria-valuetext", byId("date").textContent);
}

function goToStep(step) {
  const until = step === lastStep ? Infinity : moments[step];
  if (view.until !== until) change({ until });
}

function play() {
  const from = byId("time").valueAsNumber % lastStep;
  const stepMs = Math.min(400, PLAY_MS / lastStep);
  const began = performance.now();
  const advance = () => {
    const step = Math.min(lastStep, from + Math.floor((performance.now() - began) / stepMs));
    goToStep(step);
    if (step < lastStep) nextPlayFrame = requestAnimationFrame(advance);
    else pause();
  };
  byId("play").textContent = "Pause";
  advance();
}

function pause() {
  cancelAnimationFrame(nextPlayFrame);
  nextPlayFrame = null;
  byId("play").textContent = "Play";
}
