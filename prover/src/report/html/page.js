"use strict";

/** Moves the timeline that was used last, for the arrow keys. @type {?function(number): void} */
let moveActive = null;

/**
 * Lets a timeline be stepped through, and gives the function that shows a step.
 * @param {Element} timeline
 * @returns {function(number): void}
 */
function enliven(timeline) {
  const all = (/** @type {string} */ selector) => [...timeline.querySelectorAll(selector)];
  const [events, effects, buttons] = [all(".event"), all(".effects"), all("button")];
  const [slider, counter, state] = ["input", "output", ".state"].map((name) => all(name)[0]);
  const rows = all("[data-history]").map((row) => ({ row, history: JSON.parse(row.dataset.history) }));
  const last = events.length - 1;
  let current = 0;

  /** @param {number} step */
  function show(step) {
    current = Math.max(0, Math.min(last, step));
    for (const drawn of all("[data-step]")) {
      drawn.classList.toggle("current", Number(drawn.dataset.step) === current);
      drawn.classList.toggle("later", Number(drawn.dataset.step) > current);
    }
    effects.forEach((effect, index) => (effect.hidden = index !== current));
    for (const { row, history } of rows) {
      const edits = history.filter(([from]) => from <= current);
      const value = edits.reduce((old, [, start, end, text]) => old.slice(0, start) + text + old.slice(end), "");
      const [since] = edits.at(-1);
      row.lastElementChild.textContent = value;
      row.classList.toggle("changed", since === current && current > 0);
    }
    buttons.forEach((button, index) => (button.disabled = current === (index < 2 ? 0 : last)));
    slider.value = current;
    counter.textContent = `${current} / ${last}`;
    state.scrollTop = state.querySelector(".changed")?.closest("table").offsetTop ?? state.scrollTop;
  }

  /** @param {number} steps */
  function move(steps) {
    moveActive = move;
    show(current + steps);
    events[current].querySelector(".row").scrollIntoView({ block: "nearest" });
  }

  const moves = { first: -last, back: -1, next: 1, last };
  buttons.forEach((button) => button.addEventListener("click", () => move(moves[button.dataset.go])));
  events.forEach((event, index) => event.addEventListener("click", () => move(index - current)));
  slider.addEventListener("input", () => move(Number(slider.value) - current));
  all(".stepper")[0].classList.add("live");
  moveActive ??= move;
  show(0);
  return show;
}

const [showFirst] = [...document.querySelectorAll(".timeline")].map(enliven);
showFirst?.(Number(/^#step=(\d+)$/.exec(location.hash)?.[1] ?? 0));

document.addEventListener("keydown", (event) => {
  const steps = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (steps && moveActive && !event.altKey && !event.metaKey) {
    event.preventDefault();
    moveActive(steps);
  }
});
