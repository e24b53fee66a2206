// Where the reader is, and what they chose. Figures read `state`, and change it through `set`.

import { data } from "shared/page.js";

const oneOf = (options, usual = options[0]) => ({
  usual,
  read: (text) => options.find((option) => String(option) === text),
});
const between = (least, most, usual) => ({
  usual,
  least,
  most,
  read: (text) => (/^\d+$/.test(text) && least <= +text && +text <= most ? +text : undefined),
});

/** What the address holds, beside the step, its frame and the sentence. */
export const CHOICES = {
  // The third token has a full window, and in the worked example its pair is (sat, cat).
  centre: between(0, Infinity, 2), // a position in the sentence
  target: between(0, Infinity, 1), // a place in the centre's window
  cell: { usual: "", read: (text) => text },
  blank: oneOf([...data.blanks.blanks.keys()]),
  guess: oneOf(data.blanks.choices),
  words: between(1, 1e10, 1_000_000),
  dim: between(1, 1e5, 300),
  shifted: oneOf([false, true]),
  text: oneOf(["sentence", "corpus"]),
  optimizer: oneOf(data.optimizers, "adam"),
  batch: oneOf(data.batches, "4"),
  transform: oneOf(Object.keys(data.numbers.transforms)),
};

/** The choices in an address. One that is absent, or makes no sense, has its usual value. */
export const readChoices = (given) =>
  Object.fromEntries(
    Object.entries(CHOICES).map(([name, { read, usual }]) => [name, read(given[name]) ?? usual]),
  );

export const unusualChoices = () =>
  Object.fromEntries(
    Object.entries(state).filter(([name, value]) => CHOICES[name] && value !== CHOICES[name].usual),
  );

export const state = {
  sentence: data.numbers.sentence,
  numbers: data.numbers, // all that Python computed, for the last sentence that it has answered
  step: 0,
  frame: 0, // within a step that plays
  playing: false,
  problem: "",
  ...readChoices({}),
};

export const changes = new EventTarget();

/** `how` is passed on to `record`. */
export function set(values, how = {}) {
  Object.assign(state, values);
  changes.dispatchEvent(new CustomEvent("change", { detail: how }));
}

/** Decimals for probabilities and gradients, which get smaller as more words share them. */
export const decimals = () => (state.numbers.words.length > 8 ? 4 : 3);

/** The chosen pair: its words, their ids, and the network's numbers for it. */
export function chosen() {
  const { tokens, ids, windows, network } = state.numbers;
  const window = windows[state.centre];
  const place = Math.min(state.target, window.length - 1);
  const forward = network.positions[state.centre];
  return {
    window,
    place,
    forward,
    pair: forward.pairs[place],
    centre: tokens[state.centre],
    centreId: ids[state.centre],
    target: tokens[window[place]],
    targetId: ids[window[place]],
  };
}
