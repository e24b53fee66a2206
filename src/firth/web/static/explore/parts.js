// What the explorer's views share.

import { fromLink, link } from "shared/address.js";
import { h, sized } from "shared/dom.js";
import { sentenceCase } from "shared/format.js";
import { canvas, dots, fit } from "shared/plane.js";

export const TONES = ["blue", "orange", "teal", "violet", "rose", "olive"];

/** The address of a word's neighbours. From word to word, the choice of where to look for them stays. */
export function wordLink(word) {
  const { top } = fromLink();
  return link({ view: "neighbours", word, ...(top && { top }) });
}

export const chip = (word) => h("a.chip", { href: wordLink(word) }, word);

export const heading = (title, lead) => h("header.heading", h("h1", title), lead && h("p", lead));

const WORD_PARAMETERS = ["word", "a", "b", "c"];

/** Each suggestion asks the same question again, with that word in the place of the one `typed`. */
export function problem({ message, typed, suggestions = [] }, parameters) {
  const misspelt = WORD_PARAMETERS.filter((name) => parameters[name] === typed);
  const corrected = (word) =>
    link({ ...parameters, ...Object.fromEntries(misspelt.map((name) => [name, word])) });
  return h(
    "div.card.stack",
    { role: "alert" },
    h("div.problem", sentenceCase(message)),
    suggestions.length > 0 &&
      h(
        "div.chips.blue",
        suggestions.map((word) => h("a.chip", { href: corrected(word) }, word)),
      ),
  );
}

/** A notice, if any of these words has no row of its own. */
export function guesses(entries) {
  const words = new Set(entries.filter(({ guessed }) => guessed).map(({ word }) => `“${word}”`));
  return (
    words.size > 0 &&
    h(
      "p.guessed.orange",
      `Not in the vocabulary, so guessed from character n-grams: ${[...words].join(", ")}`,
    )
  );
}

/** The names of a chart's curves, each as a pair of a tone and a text. */
export const legend = (curves) =>
  h(
    "div.row.legend",
    curves.map(([tone, text]) => h("span.toned", { class: tone }, text)),
  );

/** A vector as a band of colour, one stripe for each number. */
export function strip(vector) {
  const stripe = (value, x) =>
    h("rect", { class: value < 0 ? "minus" : "plus", x, width: 1, height: 1, opacity: Math.abs(value) });
  const props = {
    viewBox: `0 0 ${vector.length} 1`,
    preserveAspectRatio: "none",
    role: "img",
    "aria-label": "The vector's numbers",
  };
  return h("svg.strip", props, vector.map(stripe));
}

/** How a point of a map is drawn. The word that the map is about stands out. */
export const look = ({ group }, isQuery) =>
  isQuery ? { tone: "ink", strong: true, size: 18 } : { tone: TONES[group] };

/** A map that stands still. Its first point is the word that it is about. */
export const smallMap = (points, height) =>
  sized((width) => {
    const place = fit(
      points.map(({ at }) => at),
      width,
      height,
      { margin: [40, 16], stretch: true },
    );
    const mark = (point, i) => ({
      ...place(point.at),
      word: point.word,
      href: wordLink(point.word),
      ...look(point, i === 0),
    });
    return canvas(
      width,
      height,
      "A map of the neighbours",
      dots(points.map(mark), width, height, { rings: 2 }),
    );
  });
