// A change of basis that no score notices.

import { h, sized } from "shared/dom.js";
import { arrow, axes, canvas, dots, fit, polyline } from "shared/plane.js";
import { choice } from "shared/widgets.js";
import { note, player, sentence, sideBySide } from "explain/parts.js";
import { cells, largest, matrix, row, table } from "explain/tables.js";
import { chosen, set } from "explain/state.js";

export const transform = {
  frames: ({ numbers, transform }) => numbers.transforms[transform].length - 1,
  pace: 220,
  draw({ numbers: { words, transforms }, transform, frame, centre: position }) {
    const stops = transforms[transform];
    const { centre, centreId } = chosen();
    const square = (name, values) =>
      matrix(name, [], null, values, () => ({ digits: 3, most: 2, kind: "small" }));
    const both = [stops[0], stops[frame]];
    const line = (word, i) =>
      row(
        word,
        i === centreId && "named blue",
        cells(
          both.map(({ scores }) => scores[position][i]),
          { most: largest(stops[0].scores[position]) },
        ),
        cells(both.map(({ cosines }) => cosines[position][i])),
        both.map(({ inputs, outputs }) =>
          cells([...inputs[i], ...outputs[i]], { digits: 3, kind: "small plain" }),
        ),
      );
    return [
      h(
        "div.picker",
        h("div.field", h("span", "Centre"), sentence()),
        choice("Matrix", Object.keys(transforms), transform, (transform) =>
          set({ transform, frame: 0, playing: true }),
        ),
      ),
      h(
        "div.split",
        sized((width) => basis(stops, frame, words, centreId, width, 250)),
        sideBySide(square("The matrix A", stops[frame].matrix), square("Its inverse", stops[frame].inverse)),
      ),
      player(stops.length - 1, "Amount", `${Math.round((100 * frame) / (stops.length - 1))}%`),
      table(
        `Scores and cosines with ${centre}, and the rows behind them`,
        [
          "",
          "score",
          "after A",
          "cosine",
          "after A",
          ...["E", "E′", "E after A", "E′ after A"].map((name) => [name, 2]),
        ],
        words.map(line),
        "centred snug",
      ),
      note(
        `A score is the dot product of ${centre}'s row of E with the word's row of E′. A cosine is between their rows of E. `,
        "The trained tables are those of the previous step's final epoch, with Adam, All and Sentence.",
      ),
    ];
  },
};

function basis(stops, frame, words, centreId, width, height) {
  const place = fit([[0, 0], ...stops.flatMap(({ inputs }) => inputs)], width, height, { margin: [28, 18] });
  const origin = place([0, 0]);
  const marks = stops[frame].inputs.map((point, i) => ({
    ...place(point),
    word: words[i],
    tone: i === centreId ? "blue" : "ink",
    strong: i === centreId,
  }));
  return canvas(
    width,
    height,
    "The rows of E times A",
    axes(origin, width, height),
    words.map((_, i) =>
      polyline(
        stops.slice(0, frame + 1).map(({ inputs }) => place(inputs[i])),
        "guide",
      ),
    ),
    marks.map((mark) => arrow(origin, mark, mark.strong ? "blue" : "thin")),
    dots(marks, width, height, { avoid: marks.map((mark) => [origin, mark]) }),
  );
}
