// Context predicts a word, and words as points.

import { h, sized } from "shared/dom.js";
import { fixed } from "shared/format.js";
import { data } from "shared/page.js";
import { arrow, canvas, dots, fit } from "shared/plane.js";
import { bar, choice } from "shared/widgets.js";
import { fraction, note, statement, toned, working } from "explain/parts.js";
import { cell, row, table, wide } from "explain/tables.js";
import { set } from "explain/state.js";

const { corpus, blanks, choices, contexts, counts, products, cosines } = data.blanks;

export const blank = {
  draw({ blank, guess }) {
    const { tokens, position } = blanks[blank];
    const filled = tokens.with(position, guess).join(" ");
    const fits = corpus.some((line) => line.join(" ") === filled);
    const used = [...contexts.keys()].filter((column) => counts.some((numbers) => numbers[column]));
    const line = (word, i) =>
      row(
        word,
        word === guess && "lit blue",
        used.map((column) => cell(counts[i][column], { digits: 0, most: 2, tone: "orange", kind: "narrow" })),
        wide(bar(cosines[choices.indexOf(guess)][i], { tone: "blue" })),
      );
    return [
      h(
        "p.cloze",
        tokens.map((token, i) => [
          i === position ? h("span.gap", { class: fits ? "blue" : "rose" }, guess) : token,
          " ",
        ]),
      ),
      h(
        "div.row.centred",
        choice("Fill the blank", choices, guess, (guess) => set({ guess })),
        h("button", { onclick: () => nextBlank(blank) }, "Another sentence"),
      ),
      table(
        `How often each word stood within two places of another, in a corpus of ${corpus.length} short sentences`,
        ["", ...used.map((column) => contexts[column]), `cosine with ${guess}`],
        choices.map(line),
        "full",
      ),
      twin(guess, fits),
      working(
        "The corpus",
        h(
          "ol.documents.corpus",
          corpus.map((tokens) => h("li", tokens.join(" "))),
        ),
      ),
    ];
  },
};

function nextBlank(current) {
  const blank = (current + 1) % blanks.length;
  set({ blank, guess: blanks[blank].tokens[blanks[blank].position] });
}

function twin(guess, fits) {
  const own = choices.indexOf(guess);
  const others = [...choices.keys()].filter((i) => i !== own);
  const [best] = others.sort((a, b) => cosines[own][b] - cosines[own][a]);
  return [
    note(
      fits ? "The corpus has this sentence. " : "The corpus never says this. ",
      "The contexts of ",
      toned("blue", guess),
      " are most like those of ",
      h("b", choices[best]),
      ".",
    ),
    statement(
      "cosine = ",
      fraction(products[own][best], `√${products[own][own]} × √${products[best][best]}`),
      ` = ${fixed(cosines[own][best])}`,
    ),
  ];
}

const SKETCH = {
  man: [1, 1],
  woman: [4.4, 0.6],
  king: [2, 3.7],
  queen: [5.62, 3.55],
  prince: [1.2, 3.3],
  princess: [6.1, 2.7],
  boy: [0.5, 0.45],
  girl: [5, 0.15],
};
const SUM = [5.4, 3.3];
const CAPTIONS = [
  "Each word is a point.",
  "king − man is the step from man to king.",
  "Take the same step from woman.",
  "The nearest word to king − man + woman is queen.",
];

export const arrows = {
  frames: () => CAPTIONS.length - 1,
  pace: 1100,
  draw: ({ frame }) => [
    h("span.badge", "Schematic: these points are drawn, not trained"),
    sized((width) => sketch(frame, width, Math.min(width, 340))),
    h(
      "div.row.centred",
      choice(
        "Step",
        CAPTIONS.map((_, i) => [i, i + 1]),
        frame,
        (frame) => set({ frame, playing: false }),
      ),
    ),
    h("p.statement", CAPTIONS[frame]),
  ],
};

function sketch(frame, width, height) {
  const place = fit(Object.values(SKETCH), width, height);
  const at = (word) => place(SKETCH[word]);
  const mark = (word, i) => ({
    ...at(word),
    word,
    strong: i < 4,
    tone: i >= 4 ? null : word === "queen" && frame > 2 ? "orange" : "ink",
  });
  return canvas(
    width,
    height,
    "king − man + woman as arrows",
    frame > 0 && arrow(at("man"), at("king"), "blue appear"),
    frame > 1 && arrow(at("woman"), place(SUM), "blue dashed appear"),
    frame > 2 &&
      h("circle.halo.orange.appear", { cx: place(SUM).x, cy: place(SUM).y, r: Math.min(width, 380) / 9 }),
    dots(Object.keys(SKETCH).map(mark), width, height, {
      avoid: [
        [at("man"), at("king")],
        [at("woman"), place(SUM)],
      ],
    }),
  );
}
