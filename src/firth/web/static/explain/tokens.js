// Tokens, one-hot rows, TF-IDF, and the examples that a window gives.

import { h } from "shared/dom.js";
import { plural } from "shared/format.js";
import { note, operator, sentence, sideBySide, toned } from "explain/parts.js";
import { cells, largest, matrix, row, table } from "explain/tables.js";
import { chosen, set } from "explain/state.js";

export const oneHot = {
  draw({ numbers: { tokens, words, ids, one_hot }, centre }) {
    const token = (word, i) =>
      h(
        "button.token.numbered",
        {
          class: i === centre && "centre blue",
          "aria-pressed": i === centre,
          onclick: () => set({ centre: i }),
        },
        word,
        h("small", ids[i]),
      );
    return [
      h(
        "div",
        h("h2", `${plural(tokens.length, "token")}, each with its word's number`),
        h("div.tokens", tokens.map(token)),
      ),
      sideBySide(
        matrix(
          "Vocabulary",
          words,
          ["id"],
          words.map((_, id) => [id]),
          () => ({ digits: 0, kind: "plain" }),
          (id) => id === ids[centre] && "lit blue",
        ),
        operator("→"),
        matrix(
          "A one-hot row for each token",
          tokens,
          words,
          one_hot,
          (i, j) => ({ digits: 0, tone: "blue", kind: i === centre && j === ids[i] && "marked" }),
          (i) => i === centre && "lit blue",
        ),
      ),
    ];
  },
};

export const tfidf = {
  draw({
    numbers: {
      tfidf: { documents, words, counts, holding, rarity, lengths, weights },
    },
  }) {
    const names = documents.map((_, i) => `text ${i + 1}`);
    return [
      h(
        "ol.documents",
        documents.map((text) => h("li", text)),
      ),
      table(
        "Counts",
        ["", ...words],
        [
          counts.map((values, i) =>
            row(names[i], null, cells(values, { digits: 0, most: largest(counts), tone: "blue" })),
          ),
          row("texts, n", null, cells(holding, { digits: 0, kind: "small plain" })),
          row("rarity", null, cells(rarity, { digits: 3, most: 2, tone: "orange" })),
        ],
      ),
      table(
        "TF-IDF: count × rarity ÷ length",
        ["", "length", ...words],
        weights.map((values, i) =>
          row(
            names[i],
            null,
            cells([lengths[i]], { digits: 3, kind: "small plain" }),
            cells(values, { digits: 3, most: largest(weights), tone: "teal" }),
          ),
        ),
      ),
      note("The length is that of the text's row of count × rarity: the root of the sum of its squares."),
    ];
  },
};

export const pairs = {
  draw({ numbers: { tokens, windows }, centre: current }) {
    const chip = (tone, position) => h("span.chip.toned", { class: tone }, tokens[position]);
    const to = h("span.soft", "→");
    const line = (window, centre) =>
      h(
        "tr",
        { class: centre === current && "current", onclick: () => set({ centre }) },
        h(
          "td",
          h(
            "div.chips",
            chip("blue", centre),
            to,
            window.map((context) => chip("orange", context)),
          ),
        ),
        h(
          "td",
          h(
            "div.chips",
            h(
              "span.bag.chips",
              window.map((context) => chip("orange", context)),
            ),
            to,
            chip("blue", centre),
          ),
        ),
      );
    const { centre, window } = chosen();
    return [
      sentence(),
      h(
        "table.examples",
        h(
          "thead",
          h(
            "tr",
            h("th", `Skip-gram: ${plural(windows.flat().length, "pair")}`),
            h("th", `CBOW: ${plural(windows.length, "bag")}`),
          ),
        ),
        h("tbody", windows.map(line)),
      ),
      note(
        "The centre ",
        toned("blue", centre),
        ` gives ${plural(window.length, "pair")}: `,
        window.map((context) => `(${centre}, ${tokens[context]})`).join(", "),
        ". For CBOW it gives one example.",
      ),
    ];
  },
};
