// Training in two dimensions, and a change of basis that no score notices.

import { chart } from "shared/chart.js";
import { h, sized } from "shared/dom.js";
import { fixed } from "shared/format.js";
import { ask, data } from "shared/page.js";
import { arrow, axes, canvas, dots, fit, polyline } from "shared/plane.js";
import { choice, figure } from "shared/widgets.js";
import { player, sentence } from "explain/parts.js";
import { cell, largest, matrix, row, table } from "explain/tables.js";
import { chosen, set } from "explain/state.js";

const NAMES = { sgd: "SGD", momentum: "Momentum", adagrad: "Adagrad", rmsprop: "RMSprop", adam: "Adam" };
const runs = new Map();

/** The run for the reader's choices. A file holds them all; a server trains each when it is first wanted. */
function runFor({ numbers: { sentence }, text, optimizer, batch }) {
  const choices = `${text} ${optimizer} ${batch}`;
  if (data.runs) return data.runs[choices];
  const key = `${choices} ${sentence}`;
  if (!runs.has(key)) {
    runs.set(key, null);
    ask("run", { sentence, text, optimizer, batch }).then(
      (run) => (runs.set(key, run), set({ problem: "" })),
      // Forgotten only after this redraw, so that the reader's next move asks again.
      (error) => (set({ problem: error.message, playing: false }), runs.delete(key)),
    );
  }
  return runs.get(key);
}

export const train = {
  frames: () => data.epochs,
  pace: 90,
  draw(state) {
    const run = runFor(state);
    const pick = (label, name, options) =>
      choice(label, options, state[name], (value) => set({ [name]: value, frame: 0, playing: true }));
    return [
      h(
        "div.row.close",
        pick(
          "Optimiser",
          "optimizer",
          data.optimizers.map((name) => [name, NAMES[name] ?? name]),
        ),
        pick("Batch", "batch", ["1", "4", ["all", "All"]]),
        pick("Text", "text", [
          ["sentence", "Sentence"],
          ["corpus", "Corpus"],
        ]),
      ),
      h(
        "div.split.stage",
        run && [
          sized((width) => points(run, state.frame, width, 370)),
          h(
            "div.stack",
            sized((width) => losses(run, state.frame, width)),
            h(
              "div.row.spread",
              figure(fixed(run.losses[state.frame], 3), "mean loss per pair", "orange"),
              figure(run.rate, "learning rate"),
            ),
          ),
        ],
      ),
      player(data.epochs, "Epoch"),
    ];
  },
};

function points({ words, points }, epoch, width, height) {
  const place = fit([[0, 0], ...points.flat()], width, height, { margin: [28, 18] });
  const trail = (_, i) =>
    polyline(
      points.slice(0, epoch + 1).map((table) => place(table[i])),
      "trail blue",
    );
  const mark = (word, i) => ({ ...place(points[epoch][i]), word, tone: "blue", strong: words.length < 9 });
  return canvas(
    width,
    height,
    "The rows of E",
    axes(place([0, 0]), width, height),
    words.map(trail),
    dots(words.map(mark), width, height),
  );
}

function losses({ losses }, epoch, width) {
  const x = { name: "Epoch", values: [0, data.epochs], whole: true };
  return chart({ width, height: 280, x, y: { name: "Loss", values: losses } }, (place) => {
    const curve = losses.slice(0, epoch + 1).map((loss, i) => place([i, loss]));
    return [
      polyline(curve, "curve orange"),
      h("circle.dot.orange", { cx: curve.at(-1).x, cy: curve.at(-1).y, r: 4.5 }),
    ];
  });
}

export const transform = {
  frames: ({ numbers, transform }) => numbers.transforms[transform].length - 1,
  pace: 220,
  draw({ numbers: { words, transforms }, transform, frame, centre: position }) {
    const stops = transforms[transform];
    const { matrix: a, scores, cosines } = stops[frame];
    const { centre, centreId } = chosen();
    const line = (word, i) =>
      row(
        word,
        i === centreId && "named blue",
        [stops[0].scores, scores].map((values) =>
          cell(values[position][i], { most: largest(scores[position]), kind: "small" }),
        ),
        h("td"),
        [stops[0].cosines, cosines].map((values) => cell(values[position][i], { kind: "small" })),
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
        sized((width) => basis(stops, frame, words, centreId, width, 340)),
        h(
          "div.stack",
          matrix("The matrix A", [], null, a, () => ({ most: 2, kind: "small" })),
          table(
            `Scores and cosines with ${centre}`,
            ["", "score", "after A", "", "cosine", "after A"],
            words.map(line),
          ),
        ),
      ),
      player(stops.length - 1, "Amount", `${Math.round((100 * frame) / (stops.length - 1))}%`),
    ];
  },
};

function basis(stops, frame, words, centreId, width, height) {
  const place = fit([[0, 0], ...stops.flatMap(({ points }) => points)], width, height, { margin: [28, 18] });
  const origin = place([0, 0]);
  const marks = stops[frame].points.map((point, i) => ({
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
        stops.slice(0, frame + 1).map(({ points }) => place(points[i])),
        "guide",
      ),
    ),
    marks.map((mark) => arrow(origin, mark, mark.strong ? "blue" : "thin")),
    dots(marks, width, height, { avoid: marks.map((mark) => [origin, mark]) }),
  );
}
