// The forward pass: look-up, scores and softmax.

import { h } from "shared/dom.js";
import { fixed } from "shared/format.js";
import { bar, choice } from "shared/widgets.js";
import { note, operator, player, sentence, sideBySide, toned } from "explain/parts.js";
import { cell, largest, matrix, row, table, wide } from "explain/tables.js";
import { chosen, set } from "explain/state.js";

export const lookup = {
  draw({
    numbers: {
      words,
      one_hot,
      network: { inputs },
    },
    centre: position,
  }) {
    const { centre, centreId, forward } = chosen();
    const lit = (i) => (i === centreId ? "lit blue" : "dim");
    return [
      sentence(),
      sideBySide(
        matrix(
          "One-hot",
          words,
          null,
          one_hot[position].map((value) => [value]),
          () => ({ digits: 0, tone: "blue" }),
          lit,
        ),
        operator("×"),
        matrix("Input table E", [...words.keys()], null, inputs, undefined, lit),
        operator("="),
        matrix("Hidden vector", ["h"], null, [forward.hidden], undefined, () => "lit blue"),
      ),
      h("p.statement", "one-hot(", toned("blue", centre), `) · E = row ${centreId} of E`),
    ];
  },
};

export const scores = {
  frames: ({ numbers }) => numbers.words.length,
  pace: 1000,
  draw({
    numbers: {
      words,
      network: { outputs },
    },
    frame,
  }) {
    const { hidden, scores } = chosen().forward;
    const now = frame - 1;
    const line = (word, i) =>
      row(
        word,
        i === now ? "lit violet" : i > now && "dim",
        outputs[i].map((value) => cell(value)),
        wide(i <= now && bar(scores[i], { most: largest(scores), signed: true })),
      );
    const term = (value, j) =>
      h(
        "span.term",
        j ? " + " : "",
        "(",
        toned("blue", fixed(value)),
        " × ",
        toned("violet", fixed(outputs[now][j])),
        ")",
      );
    return [
      sentence(),
      table(
        null,
        null,
        [
          row(
            "h",
            "lit blue",
            hidden.map((value) => cell(value)),
            wide(),
          ),
          h("tr.heads", h("th"), h("th", { colspan: hidden.length }, "Output table E′"), h("th", "score")),
          words.map(line),
        ],
        "full",
      ),
      h(
        "p.statement",
        now < 0 ? "Each row of E′ meets h in turn." : [hidden.map(term), " = ", h("b", fixed(scores[now]))],
      ),
      player(words.length, "Word"),
    ];
  },
};

export const softmax = {
  draw({ numbers: { words }, shifted }) {
    const { centre, forward } = chosen();
    const { scores, probabilities } = shifted ? forward.shifted : forward;
    const line = (word, i) =>
      row(
        word,
        "tall",
        wide(bar(scores[i], { most: largest(scores), signed: true })),
        h("td.soft", "→"),
        wide(bar(probabilities[i], { most: largest(probabilities), tone: "violet" })),
      );
    return [
      sentence(),
      table(null, ["", "score, s", "", "probability, P"], words.map(line), "full"),
      h(
        "div.row.centred",
        choice(
          "Scores",
          [
            [false, "As they are"],
            [true, "Add 1000"],
          ],
          shifted,
          (shifted) => set({ shifted }),
        ),
      ),
      note(
        "This is the network's guess at a word near ",
        toned("blue", centre),
        ". It has not been trained, so the guess is close to even.",
      ),
    ];
  },
};
