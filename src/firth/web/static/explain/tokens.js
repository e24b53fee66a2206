// Tokens, one-hot rows, TF-IDF, and the examples that a window gives.

import { h } from "shared/dom.js";
import { plural } from "shared/format.js";
import { note, operator, sentence, sideBySide, toned } from "explain/parts.js";
import { largest, matrix } from "explain/tables.js";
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
          () => ({ digits: 0, tone: "blue" }),
          (i) => i === centre && "lit blue",
        ),
      ),
    ];
  },
};

export const tfidf = {
  draw({
    numbers: {
      tfidf: { documents, words, counts, weights },
    },
  }) {
    const names = documents.map((_, i) => `text ${i + 1}`);
    return [
      h(
        "ol.documents",
        documents.map((text) => h("li", text)),
      ),
      matrix("Counts", names, words, counts, () => ({ digits: 0, most: largest(counts), tone: "blue" })),
      matrix("TF-IDF", names, words, weights, () => ({ most: largest(weights), tone: "teal" })),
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
