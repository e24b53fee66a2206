// The forward pass: look-up, scores and softmax.

import { h } from "shared/dom.js";
import { fixed } from "shared/format.js";
import { bar, choice } from "shared/widgets.js";
import { note, operator, player, sentence, sideBySide, statement, toned, vector } from "explain/parts.js";
import { cell, largest, matrix, row, table, wide } from "explain/tables.js";
import { chosen, decimals, set } from "explain/state.js";

const scoreBar = (scores, i) =>
  bar(scores[i], { most: largest(scores), signed: true, text: fixed(scores[i], 3) });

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
    const { centre, forward } = chosen();
    const { hidden, scores } = forward;
    const now = frame - 1;
    const line = (word, i) =>
      row(
        word,
        i === now ? "lit violet" : i > now && "dim",
        outputs[i].map((value) => cell(value)),
        h("td.wide", { class: i === now && "marked" }, i <= now && scoreBar(scores, i)),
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
      statement(
        now < 0
          ? "Each row of E′ meets h in turn."
          : [hidden.map(term), " = ", h("b", fixed(scores[now], 3))],
      ),
      table(null, ["", ["Output table E′", hidden.length], "score"], words.map(line), "full followed"),
      note("h is the row of ", toned("blue", centre), ` in E: ${vector(hidden)}.`),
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
        wide(scoreBar(scores, i)),
        h("td", fixed(forward.powers[i], 3)),
        wide(
          bar(probabilities[i], {
            most: largest(probabilities),
            tone: "violet",
            text: fixed(probabilities[i], decimals()),
          }),
        ),
      );
    return [
      sentence(),
      table(
        null,
        ["", "score, s", shifted ? "exp(s − 1000)" : "exp s", "probability, P"],
        [words.map(line), row("total", "total", h("td"), h("td", fixed(forward.total, 3)), h("td"))],
        "full",
      ),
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
        ". It has not been trained, so the guess means nothing yet.",
      ),
    ];
  },
};
