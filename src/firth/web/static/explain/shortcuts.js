// Negative sampling and the Huffman tree, each with its cost beside full softmax.

import { h, sized } from "shared/dom.js";
import { fixed, whole } from "shared/format.js";
import { data } from "shared/page.js";
import { shortened } from "shared/labels.js";
import { canvas } from "shared/plane.js";
import { bar } from "shared/widgets.js";
import { pairPicker, toned } from "explain/parts.js";
import { cell, row, table, wide } from "explain/tables.js";
import { chosen } from "explain/state.js";

export const negative = {
  draw({
    numbers: {
      words,
      network: { noise },
    },
  }) {
    const { rows, labels, scores, probabilities, of_scores, loss } = chosen().pair.negative;
    const line = (id, i) =>
      row(
        words[id],
        labels[i] ? "tall lit orange" : "tall",
        h("td.soft", labels[i] ? "real" : fixed(noise[id])),
        cell(scores[i]),
        cell(probabilities[i], { tone: "violet" }),
        h("td", labels[i] ? "yes" : "no"),
        wide(bar(of_scores[i], { signed: true })),
      );
    return [
      pairPicker(),
      table(
        null,
        ["", "chance of a draw", "score", "σ(score)", "answer", "gradient"],
        rows.map(line),
        "full",
      ),
      h("p.statement", "The loss adds up −log of each right answer's chance: ", h("b", fixed(loss))),
      cost("Negative sampling", words.length, rows.length, data.costs.negative, whole(data.costs.negative)),
    ];
  },
};

export const huffman = {
  draw({
    numbers: {
      words,
      network: { tree },
    },
  }) {
    const {
      target,
      targetId,
      forward: { leaves },
      pair: { hierarchical: path },
    } = chosen();
    return [
      pairPicker(),
      sized((width) => drawTree(tree, words, leaves, path, targetId, width)),
      h(
        "p.statement",
        "P(",
        toned("orange", target),
        ") = ",
        path.right.map((chance) => fixed(chance)).join(" × "),
        " = ",
        h("b", fixed(leaves[targetId])),
      ),
      cost(
        "Huffman tree",
        words.length,
        path.rows.length,
        data.costs.hierarchical,
        fixed(data.costs.hierarchical, 1),
      ),
    ];
  },
};

function cost(name, words, here, large, text) {
  const line = (name, tone, small, big, text) =>
    row(
      name,
      null,
      wide(bar(small, { most: Math.max(words, here), tone, text: small })),
      wide(bar(big, { most: data.costs.words, tone, text })),
    );
  return table(
    "Dot products for one prediction",
    ["", "here", `with ${whole(data.costs.words)} words`],
    [
      line("Full softmax", "", words, data.costs.words, whole(data.costs.words)),
      line(name, "orange", here, large, text),
    ],
    "full costs",
  );
}

/** The root is on the left. Entries below `words.length` are words, and the rest are forks. */
function drawTree({ parents, turns, counts }, words, leaves, path, targetId, width) {
  const size = words.length;
  const pitch = size > 8 ? 24 : 36;
  const children = (entry) =>
    [...parents.keys()]
      .filter((child) => parents[child] === entry - size)
      .sort((a, b) => turns[b] - turns[a]);
  const places = [];
  let row = 0;
  (function place(entry, depth) {
    const below = entry < size ? [] : children(entry).map((child) => place(child, depth + 1));
    return (places[entry] = { depth, y: below.length ? (below[0].y + below[1].y) / 2 : 38 + pitch * row++ });
  })(parents.indexOf(-1), 0);

  const end = width - Math.min(130 + 8 * Math.max(...words.map((word) => word.length)), width * 0.55);
  const stride = (end - 12) / Math.max(...places.map(({ depth }) => depth));
  const x = (entry) => (entry < size ? end : 12 + places[entry].depth * stride);
  const taken = [...path.rows.map((node) => size + node), targetId];
  const text = (kind, x, y, anchor, content) =>
    h("text", { class: kind, x, y, "text-anchor": anchor }, content);

  const branch = (node, entry) => {
    if (node < 0) return null;
    const [from, to, step] = [size + node, places[entry], taken.indexOf(entry)];
    const [left, top, middle] = [x(from), places[from].y, x(from) + stride / 2];
    return [
      h("path.branch", {
        class: step > 0 && "orange live",
        d: `M${left} ${top}C${middle} ${top} ${middle} ${to.y} ${left + stride} ${to.y}H${x(entry)}`,
      }),
      step > 0 &&
        text(
          "label strong orange",
          middle,
          (top + to.y) / 2 + (to.y < top ? -14 : 14),
          "middle",
          fixed(path.right[step - 1]),
        ),
    ];
  };
  const leaf = (word, id) => {
    const kind = id === targetId ? "label strong orange" : "label";
    return [
      text(kind, end + 14, places[id].y, "start", shortened(word, width - end - 90)),
      text("label", width - 64, places[id].y, "end", counts[id]),
      text(kind, width - 1, places[id].y, "end", fixed(leaves[id])),
    ];
  };
  return canvas(
    width,
    26 + pitch * size,
    "The Huffman tree, with the path to the target",
    text("axis-name", width - 64, 12, "end", "count"),
    text("axis-name", width - 1, 12, "end", "P"),
    parents.map(branch),
    places.map(({ y }, entry) =>
      h(
        "g.node",
        { class: [taken.includes(entry) && "orange", entry < size && "on"] },
        h("circle", { cx: x(entry), cy: y, r: entry < size ? 4 : 7 }),
      ),
    ),
    words.map(leaf),
  );
}
