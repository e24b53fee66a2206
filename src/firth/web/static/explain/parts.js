// What the lesson's figures are made of.

import { h } from "shared/dom.js";
import { fixed } from "shared/format.js";
import { chosen, set, state } from "explain/state.js";

export const vector = (values) => `(${values.map((value) => fixed(value)).join(", ")})`;
export const statement = (...text) => h("p.statement", text);
export const note = (...text) => h("p.note", text);
export const toned = (tone, text) => h("b.toned", { class: tone }, text);

/** The sentence with a window on it. A click moves the centre, and `lit` is the position of a context word to stress. */
export function sentence({ centre = state.centre, lit, onclick = (centre) => set({ centre }) } = {}) {
  const { tokens, windows } = state.numbers;
  const token = (word, i) => {
    const near = windows[centre].includes(i);
    const kind =
      i === centre ? "centre blue" : near && ["near orange", i === lit && "lit"].filter(Boolean).join(" ");
    return h("button.token", { class: kind, "aria-pressed": i === centre, onclick: () => onclick(i) }, word);
  };
  return h("div.tokens", { role: "group", "aria-label": "The centre word" }, tokens.map(token));
}

/** The sentence, and the choice of a target from the centre's window. */
export function pairPicker() {
  const { window, place } = chosen();
  const target = (position, i) =>
    h(
      "button.token.near.orange",
      { class: i === place && "lit", "aria-pressed": i === place, onclick: () => set({ target: i }) },
      state.numbers.tokens[position],
    );
  return h(
    "div.picker",
    h("div.field", h("span", "Centre"), sentence({ lit: window[place] })),
    h(
      "div.field",
      h("span", "Target"),
      h("div.tokens", { role: "group", "aria-label": "The target" }, window.map(target)),
    ),
  );
}

/** Buttons and a slider for the frames of a figure. */
export function player(last, name, text = `${state.frame} of ${last}`) {
  const { frame, playing } = state;
  const toggle = () => set({ playing: !playing, frame: frame >= last ? 0 : frame });
  return h(
    "div.player",
    h("button", { onclick: toggle }, playing ? "Pause" : frame >= last ? "Replay" : "Play"),
    h("input", {
      type: "range",
      min: 0,
      max: last,
      value: frame,
      "aria-label": name,
      oninput: ({ target }) => set({ frame: +target.value, playing: false }, { dragging: true }),
    }),
    h("span.soft", `${name} ${text}`),
  );
}

/** Numbers that a reader needs only to check the others. */
export const working = (summary, ...content) => h("details", h("summary", summary), h("div.stack", content));

export const fraction = (above, below) => h("span.fraction", h("span", above), h("span", below));

export const sideBySide = (...parts) => h("div.beside", parts);
export const operator = (sign) => h("span.operator", { "aria-hidden": true }, sign);
