// The lesson's frame: the state follows the address, and the page and the address follow the state.
//
// A figure has `draw(state)`. One that plays also has `frames(state)`, its last frame, and a `pace` in ms.

import { followAddress, record } from "shared/address.js";
import { h, render } from "shared/dom.js";
import { sentenceCase } from "shared/format.js";
import { ask, data } from "shared/page.js";
import { drawNavigation, parameters, sections } from "explain/navigation.js";
import { changes, chosen, readChoices, set, state } from "explain/state.js";
import { revealMarked } from "explain/tables.js";
import * as context from "explain/context.js";
import * as tokens from "explain/tokens.js";
import * as counts from "explain/counts.js";
import * as network from "explain/network.js";
import * as forward from "explain/forward.js";
import * as learning from "explain/learning.js";
import * as negative from "explain/negative.js";
import * as tree from "explain/tree.js";
import * as training from "explain/training.js";
import * as transform from "explain/transform.js";
import * as limits from "explain/limits.js";

const FIGURES = {
  ...context,
  ...tokens,
  ...counts,
  ...network,
  ...forward,
  ...learning,
  ...negative,
  ...tree,
  ...training,
  ...transform,
  ...limits,
};
const FIXED = 'This file\'s sentence is fixed. For another, run: firth explain "your sentence"';
const find = (selector) => document.querySelector(selector);
const box = find("#text");
const stillness = matchMedia("(prefers-reduced-motion: reduce)");
let timer;

/** A step plays from its start, unless the reader wants no motion. */
const opening = () => ({ playing: !stillness.matches, frame: stillness.matches ? Infinity : 0 });

/** The choices that point into a sentence, and so mean nothing in another. */
const places = ({ centre, target, cell }) => ({ centre, target, cell });

function follow({ step: name, frame, sentence = data.numbers.sentence, ...given }, retraced) {
  const step = sections.findIndex((section) => section.dataset.figure === name);
  const other = sentence !== state.sentence;
  // The browser's Back retraces the steps, and leaves the reader the sentence that they have typed since.
  const stays = other && retraced;
  Object.assign(state, {
    step: Math.max(step, 0),
    problem: "",
    ...readChoices(given),
    ...(stays && places(state)),
    ...(/^\d+$/.test(frame) && !stays ? { frame: +frame, playing: false } : opening()),
  });
  if (other && !stays) useSentence(sentence);
  else set({});
  box.value = state.sentence;
  scrollTo(0, 0);
}

/** Until the numbers come, the reader may go on turning steps. `fresh` is set along with them. */
async function useSentence(sentence, fresh = {}) {
  // A file has no Python behind it, so it keeps the sentence that it was written for.
  if (data.runs) return set({ problem: FIXED });
  if (sentence === state.sentence) return set({ problem: "" });
  set({ sentence, problem: "" });
  const outcome = await ask("numbers", { sentence }).then(
    (numbers) => ({ numbers, ...fresh }),
    (error) => ({ sentence: state.numbers.sentence, problem: sentenceCase(error.message) }),
  );
  if (sentence === state.sentence) set(outcome);
}

function update({ detail }) {
  const ready = state.sentence === state.numbers.sentence;
  const figure = FIGURES[sections[state.step].dataset.figure];
  if (ready) {
    const last = figure.frames?.(state) ?? 0;
    state.centre = Math.min(state.centre, state.numbers.tokens.length - 1);
    state.frame = Math.min(state.frame, last);
    state.playing &&= state.frame < last;
  }
  const paused = figure.frames && !state.playing && Number.isFinite(state.frame);
  record({ ...parameters(state.step), ...(paused && { frame: state.frame }) }, detail);

  sections.forEach((section, step) => (section.hidden = step !== state.step));
  find("main").ariaBusy = !ready;
  if (ready) draw(figure);
  else render(find("figure"), h("p.note", "Working…"));
  render(find("#problem"), state.problem || null);
  drawNavigation();

  clearTimeout(timer);
  if (ready && state.playing) timer = setTimeout(() => set({ frame: state.frame + 1 }), figure.pace);
}

function draw(figure) {
  const { centre, centreId, target, window } = chosen();
  const slots = { centre, target, id: centreId, size: state.numbers.words.length, bag: window.length };
  for (const slot of sections[state.step].querySelectorAll("[data-slot]"))
    render(slot, slots[slot.dataset.slot]);
  render(find("figure"), h("div.stack", { key: state.step }, figure.draw(state)));
  revealMarked(find("figure"));
}

// Leaving the box uses its sentence too, so that the box and the figures agree.
box.onchange = () => useSentence(box.value, { ...places(readChoices({})), ...opening() });
find("#sentence").onsubmit = (event) => {
  event.preventDefault();
  box.blur(); // the arrow keys turn the steps again
  box.onchange();
};
box.readOnly = find("#sentence button").hidden = Boolean(data.runs);

addEventListener("resize", () => set({}));
changes.addEventListener("change", update);
followAddress(follow);
