// Hierarchical softmax: the Huffman tree, its forks, and its cost.

import { h, sized } from "shared/dom.js";
import { fixed, whole } from "shared/format.js";
import { shortened } from "shared/labels.js";
import { data } from "shared/page.js";
import { canvas } from "shared/plane.js";
import { cost } from "explain/costs.js";
import { note, pairPicker, statement, toned, vector, working } from "explain/parts.js";
import { cells, row, table } from "explain/tables.js";
import { chosen, decimals } from "explain/state.js";

/** Forks are made from the leaves up, and named from the root down. */
const forkName = (fork, words) => String.fromCharCode(65 + words.length - 2 - fork);

export const huffman = {
  draw({ numbers: { words, network } }) {
    const { target, targetId, forward, pair } = chosen();
    const path = pair.hierarchical;
    const { hierarchical: large, top_count } = data.costs;
    const fork = (values, i) =>
      row(
        forkName(i, words),
        path.rows.includes(i) && "lit orange",
        cells(values),
        cells([forward.forks.scores[i]], { digits: 3, kind: "small plain" }),
        cells([forward.forks.probabilities[i], 1 - forward.forks.probabilities[i]], {
          digits: 3,
          tone: "violet",
        }),
      );
    return [
      pairPicker(),
      sized((width) => drawTree(network, words, forward.leaves, path, targetId, width)),
      statement(
        "P(",
        toned("orange", target),
        ") = ",
        path.right.map((chance) => fixed(chance, 3)).join(" × "),
        " = ",
        h("b", fixed(forward.leaves[targetId], decimals())),
      ),
      table(
        `The forks, against h = ${vector(forward.hidden)}`,
        ["", ["its vector", forward.hidden.length], "score", "up, σ", "down, 1 − σ"],
        network.tree.vectors.map(fork).reverse(),
        "centred",
      ),
      cost("Huffman tree", words.length, path.rows.length, large, fixed(large, 1)),
      note(
        `One for each fork on the path. ${fixed(large, 1)} is the mean over all tokens, if counts follow Zipf's law: `,
        `the word of rank r occurs ${whole(top_count)} ÷ r times.`,
      ),
      working(
        "The paths in that tree",
        paths(),
        note(`Add up forks × share, and you have ${fixed(large, 1)}.`),
      ),
    ];
  },
};

function paths() {
  const line = ({ forks, words, share }) => row(forks, null, h("td", whole(words)), h("td", fixed(share, 4)));
  return table(null, ["forks", "words", "share of tokens"], data.costs.paths.map(line), "centred");
}

/** The root is on the left. Entries below `words.length` are words, and the rest are forks. */
function drawTree({ tree: { parents, turns }, counts }, words, leaves, path, targetId, width) {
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
        stride > 60 && // or the numbers would run into one another
        text(
          "label strong orange",
          middle,
          (top + to.y) / 2 + (to.y < top ? -14 : 14),
          "middle",
          fixed(path.right[step - 1], 3),
        ),
    ];
  };
  const leaf = (word, id) => {
    const kind = id === targetId ? "label strong orange" : "label";
    return [
      text(kind, end + 14, places[id].y, "start", shortened(word, width - end - 90)),
      text("label", width - 64, places[id].y, "end", counts[id]),
      text(kind, width - 1, places[id].y, "end", fixed(leaves[id], decimals())),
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
        h("circle", { cx: x(entry), cy: y, r: entry < size ? 4 : 9 }),
        entry >= size && text(null, x(entry), y, "middle", forkName(entry - size, words)),
      ),
    ),
    words.map(leaf),
  );
}
