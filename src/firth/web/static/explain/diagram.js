// The network, with a line for each number of its two tables.

import { h } from "shared/dom.js";
import { fixed } from "shared/format.js";
import { shortened } from "shared/labels.js";
import { canvas } from "shared/plane.js";
import { decimals } from "explain/state.js";
import { largest } from "explain/tables.js";

/** The network as it reads the words of `bag`, which for skip-gram is the centre alone. */
export function diagram(
  { words, network: { inputs, outputs } },
  { bag, hidden, probabilities },
  width,
  room,
) {
  const tone = bag.length > 1 ? "orange" : "blue";
  const times = words.map((_, i) => bag.filter((id) => id === i).length);
  const share = (i) => (bag.length > 1 && times[i] ? `${times[i]}/${bag.length}` : times[i]);
  const roomy = width > 520;
  const pitch = Math.max(Math.min(room / words.length, 60), 22);
  const [top, height] = [44, 48 + Math.max(pitch * words.length, 170)];
  const name = Math.min(8 * Math.max(4, ...words.map((word) => word.length)), width / 6) + 26;
  const [left, right] = [name + 4, width - name - (roomy ? 136 : 46)];
  const middle = (left + right) / 2;
  const level = (i, count, step) => (top + height) / 2 + (i - (count - 1) / 2) * step;
  const [wordY, hiddenY] = [(i) => level(i, words.length, pitch), (j) => level(j, hidden.length, 58)];
  const radius = Math.min(pitch / 2 - 1, 15);

  const edge = (x1, y1, x2, y2, weight, kind) =>
    h("path.edge", {
      class: kind,
      "stroke-width": 0.6 + 3.4 * Math.abs(weight),
      d: `M${x1} ${y1}C${(x1 + x2) / 2} ${y1} ${(x1 + x2) / 2} ${y2} ${x2} ${y2}`,
    });
  const text = (kind, x, y, anchor, content) =>
    h("text", { class: kind, x, y, "text-anchor": anchor }, content);
  const node = (x, y, r, kind, content) =>
    h("g.node", { class: kind }, h("circle", { cx: x, cy: y, r }), text(null, x, y, "middle", content));
  const output = (word, i) => [
    h("g.node.violet", h("circle", { cx: right, cy: wordY(i), r: radius })),
    h("circle.dot.violet", { cx: right, cy: wordY(i), r: radius * Math.sqrt(probabilities[i]) }),
    text("label", right + 22, wordY(i), "start", shortened(word, name - 22)),
    roomy &&
      h("rect.dot.violet", {
        x: right + name + 6,
        y: wordY(i) - 5,
        height: 10,
        rx: 2,
        width: (74 * probabilities[i]) / largest(probabilities),
        opacity: 0.75,
      }),
    text("label", width - 1, wordY(i), "end", fixed(probabilities[i], decimals())),
  ];
  return canvas(
    width,
    height,
    "The network: its input, three hidden numbers, and a probability for each word",
    text("axis-name", left, 14, "middle", "input"),
    text("axis-name", middle, 14, "middle", "hidden, h"),
    text("axis-name", width, 14, "end", "probabilities"),
    text("symbol blue", (left + middle) / 2, 38, "middle", "E"),
    text("symbol violet", (middle + right) / 2, 38, "middle", "E′"),
    inputs.map((weights, i) =>
      weights.map((weight, j) =>
        edge(left, wordY(i), middle, hiddenY(j), weight, times[i] ? `${tone} live` : null),
      ),
    ),
    outputs.map((weights, i) =>
      weights.map((weight, j) => edge(middle, hiddenY(j), right, wordY(i), weight, "violet half")),
    ),
    words.map((word, i) => [
      node(left, wordY(i), radius, times[i] ? `${tone} on` : null, share(i)),
      text(
        times[i] ? `label strong ${tone}` : "label",
        left - 22,
        wordY(i),
        "end",
        shortened(word, name - 22),
      ),
    ]),
    hidden.map((value, j) => node(middle, hiddenY(j), 23, "blue", fixed(value, bag.length > 1 ? 3 : 2))),
    words.map(output),
  );
}
