// The steps of the lesson, their addresses, and the ways from one to another.

import { link, visit } from "shared/address.js";
import { h, render } from "shared/dom.js";
import { state, unusualChoices } from "explain/state.js";

export const sections = [...document.querySelectorAll("article section")];

/** What the address of a step holds. The sentence is always there, as another server starts with another. */
export const parameters = (step) => ({
  step: sections[step].dataset.figure,
  sentence: state.sentence,
  ...unusualChoices(),
});

const address = (step) => link(parameters(step));

function turn(by) {
  if (sections[state.step + by]) visit(address(state.step + by));
}

export function drawNavigation() {
  const chapters = Map.groupBy(sections.keys(), (step) => sections[step].dataset.chapter);
  const title = (step) => sections[step].querySelector("h1").textContent;
  const tick = (step) =>
    h("a.segment", {
      href: address(step),
      title: title(step),
      tabindex: -1,
      class: step < state.step && "done",
      "aria-label": title(step),
      "aria-current": step === state.step ? "step" : null,
    });
  document.querySelector(".brand").href = address(0);
  render(
    document.querySelector("#chapters"),
    [...chapters].map(([name, steps], i) =>
      h(
        "div",
        { class: steps.includes(state.step) && "current", style: `flex-grow:${steps.length}` },
        h("div.segments", steps.map(tick)),
        h("a.name", { href: address(steps[0]) }, h("b", i + 1), h("span", ` ${name}`)),
      ),
    ),
  );
  // A truly disabled button would keep the focus, and swallow the arrow keys.
  const button = (kind, by, text) =>
    h(kind, { "aria-disabled": !sections[state.step + by], onclick: () => turn(by) }, text);
  render(
    document.querySelector("#turn"),
    button("button", -1, "← Back"),
    h("span.soft", `${sections[state.step].dataset.chapter} · ${state.step + 1} of ${sections.length}`),
    button("button.primary", 1, "Next →"),
  );
}

const usesArrows = (element) =>
  element.matches("input:not([readonly])") ||
  (element.matches(".scroll, pre") && element.scrollWidth > element.clientWidth);

addEventListener("keydown", (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!by || usesArrows(event.target) || event.altKey || event.metaKey) return;
  event.preventDefault();
  turn(by);
});
