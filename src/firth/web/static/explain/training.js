// Training in two dimensions.

import { chart } from "shared/chart.js";
import { h, sized } from "shared/dom.js";
import { fixed, sentenceCase } from "shared/format.js";
import { ask, data } from "shared/page.js";
import { axes, canvas, dots, fit, polyline } from "shared/plane.js";
import { choice, figure } from "shared/widgets.js";
import { note, player, sideBySide, working } from "explain/parts.js";
import { matrix } from "explain/tables.js";
import { set } from "explain/state.js";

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
      (error) => (set({ problem: sentenceCase(error.message), playing: false }), runs.delete(key)),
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
        pick(
          "Batch",
          "batch",
          data.batches.map((size) => [size, sentenceCase(size)]),
        ),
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
      run && [floor(run), tables(run, state.frame)],
    ];
  },
};

const floor = ({ floor }) =>
  floor > 0
    ? note(
        "A centre in this text has several right answers, so the loss cannot fall below ",
        h("b", fixed(floor, 3)),
        ". It would have that value if each P were the context's share of its centre's pairs.",
      )
    : note("Each centre in this text has one right answer, so the loss can come as near to 0 as you like.");

function tables({ words, inputs, outputs }, epoch) {
  const part = (name, values) =>
    matrix(name, words, null, values[epoch], () => ({ digits: 3, kind: "small" }));
  return working(
    "Both tables at this epoch",
    sideBySide(part("Input table E", inputs), part("Output table E′", outputs)),
    note(
      "The mean loss is that of −log P(context) over all pairs of the text, from these tables. The corpus is that of the first step.",
    ),
  );
}

function points({ words, inputs: points }, epoch, width, height) {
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
