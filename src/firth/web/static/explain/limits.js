// What a table of word vectors cannot do.

import { h, sized } from "shared/dom.js";
import { plural } from "shared/format.js";
import { arrow, canvas, dots, fit } from "shared/plane.js";
import { choice } from "shared/widgets.js";
import { note, operator, sideBySide } from "explain/parts.js";
import { cell, row, table } from "explain/tables.js";
import { set } from "explain/state.js";

const GROUPS = {
  teal: { money: [0.3, 3], loan: [0, 2.1], deposit: [1.1, 3.4], cash: [0.2, 3.5] },
  violet: { river: [5.6, 0.65], shore: [6, 1.6], stream: [4.9, 0.2], reeds: [5.8, 0.1] },
};
const BANK = [3, 1.9];
const USES = [
  ["the bank lent it", [1.2, 2.55], "teal"],
  ["the muddy bank", [4.7, 1.1], "violet"],
];

export const senses = {
  frames: () => 1,
  pace: 1800,
  draw: ({ frame }) => [
    h("span.badge", "Schematic: these points are drawn, not trained"),
    sized((width) => sketch(frame > 0, width, Math.min(width, 340))),
    h(
      "div.row.centred",
      choice(
        "Model",
        [
          [0, "Static"],
          [1, "Contextual"],
        ],
        frame,
        (frame) => set({ frame, playing: false }),
      ),
    ),
    h(
      "p.statement",
      frame ? "Each use of bank moves toward its own sense." : "Every use of bank gets the same point.",
    ),
  ],
};

function sketch(contextual, width, height) {
  const words = Object.entries(GROUPS).flatMap(([tone, group]) =>
    Object.entries(group).map(([word, at]) => ({ word, at, tone })),
  );
  const place = fit(
    words.map(({ at }) => at),
    width,
    height,
    { margin: [40, 32], stretch: true },
  );
  const uses = contextual ? USES : [];
  return canvas(
    width,
    height,
    "The word bank between two senses",
    uses.map(([, at, tone]) => arrow(place(BANK), place(at), `${tone} appear`)),
    dots(
      [
        { ...place(BANK), word: "bank", tone: "ink", strong: true, size: 18 },
        ...uses.map(([word, at, tone]) => ({ ...place(at), word, tone, strong: true })),
        ...words.map((word) => ({ ...word, ...place(word.at) })),
      ],
      width,
      height,
      { avoid: USES.map(([, at]) => [place(BANK), place(at)]) },
    ),
  );
}

export const order = {
  draw({
    numbers: {
      limits: { orders, spellings },
    },
  }) {
    const cells = (values, digits) => values.map((value) => cell(value, { digits }));
    const mean = ({ words, rows, mean }) =>
      table(words.join(" "), null, [
        words.map((word, i) => row(word, null, cells(rows[i]))),
        row("mean", "total", cells(mean, 3)),
      ]);
    const [seen, unseen] = spellings;
    const shared = unseen.ngrams.filter((ngram) => seen.ngrams.includes(ngram));
    const pieces = ({ word, ngrams }, name) =>
      h(
        "div",
        h("h2", `${name}: ${word}`),
        h(
          "div.chips",
          ngrams.map((ngram) => h("code.chip", { class: shared.includes(ngram) && "toned teal" }, ngram)),
        ),
      );
    return [
      sideBySide(mean(orders[0]), operator("="), mean(orders[1])),
      h(
        "div.stack.ruled.pieces",
        pieces(seen, "In your sentence"),
        pieces(unseen, "Mistyped, so never seen"),
      ),
      note(
        "The two share ",
        h("b", shared.length),
        ` of the new word's ${plural(unseen.ngrams.length, "n-gram")} of three or four characters, where < and > mark its ends. `,
        shared.length
          ? "Those give it a part of the known word's vector."
          : "So short a word has no piece to lend.",
      ),
    ];
  },
};

const ADDITIONS = [
  [
    "Weight decay",
    "All rows shrink a little as training goes, so that more epochs do not just memorise the text.",
  ],
  [
    "Epochs and subsampling",
    "The corpus's size decides how many passes to make, and how many tokens of frequent words to skip.",
  ],
  [
    "Random order",
    "Stretches of the corpus are taken in random order, so that its last part has no extra say.",
  ],
  ["Centring", "The mean vector is subtracted from every row, so that cosines show how words differ."],
  [
    "Spelling",
    "Words share the part of their vectors that their character n-grams predict, which helps rare words.",
  ],
];

export const additions = {
  draw: () =>
    h(
      "table.additions",
      h(
        "tbody",
        ADDITIONS.map(([name, effect]) => h("tr", h("th", { scope: "row" }, name), h("td", effect))),
      ),
    ),
};
