// Negative sampling: the draw, the questions, and their cost.

import { h } from "shared/dom.js";
import { fixed, plural } from "shared/format.js";
import { data } from "shared/page.js";
import { cost } from "explain/costs.js";
import { note, pairPicker, statement, toned, vector } from "explain/parts.js";
import { cells, row, table } from "explain/tables.js";
import { chosen, decimals } from "explain/state.js";

export const negative = {
  draw({ numbers }) {
    const { words, network } = numbers;
    const { forward, pair } = chosen();
    const { rows, labels, scores, probabilities, losses, of_scores, loss } = pair.negative;
    const line = (id, i) =>
      row(
        words[id],
        labels[i] ? "lit orange" : null,
        h("td", labels[i] ? "target" : "drawn"),
        h("td", labels[i]),
        cells(network.outputs[id]),
        cells([scores[i]], { digits: 3, kind: "small plain" }),
        cells([probabilities[i]], { digits: 3, tone: "violet" }),
        cells([losses[i]], { digits: 3, kind: "small plain" }),
        cells([of_scores[i]], { digits: 3 }),
      );
    const large = 1 + data.costs.negatives;
    return [
      pairPicker(),
      lottery(numbers, pair.negative.chances),
      table(
        `The target and ${plural(rows.length - 1, "draw")}, against h = ${vector(forward.hidden)}`,
        ["", "", "label", ["its row of E′", forward.hidden.length], "score", "σ(score)", "loss", "gradient"],
        rows.map(line),
        "centred",
      ),
      statement(`loss = ${losses.map((part) => fixed(part, 3)).join(" + ")} = `, h("b", fixed(loss))),
      metAnyway(numbers, rows.slice(1)),
      cost("Negative sampling", words.length, rows.length, large, large),
      note(
        `1 target + ${rows.length - 1} negatives here, and 1 + ${data.costs.negatives} as word2vec is usually run.`,
      ),
    ];
  },
};

function lottery({ words, network: { counts, weights } }, chances) {
  const { targetId } = chosen();
  const others = (values, options) => cells(values, options).with(targetId, h("td.soft", "–"));
  return table(
    "The draw: each word but the target, by its share of the weights",
    ["", ...words],
    [
      row("count", null, cells(counts, { digits: 0, kind: "small plain" })),
      row("weight", null, others(weights, { digits: 3, kind: "small plain" })),
      row("chance", null, others(chances, { digits: decimals(), tone: "blue" })),
    ],
    "centred",
  );
}

/** Says so if a drawn word is also a true context of the centre's word, anywhere in the sentence. */
function metAnyway({ words, ids, windows }, drawn) {
  const { centre, centreId } = chosen();
  const contexts = windows.flatMap((window, i) =>
    ids[i] === centreId ? window.map((near) => ids[near]) : [],
  );
  const met = [...new Set(drawn)].filter((id) => contexts.includes(id));
  return (
    met.length > 0 &&
    note(
      toned("blue", centre),
      " does meet ",
      h("b", met.map((id) => words[id]).join(" and ")),
      " in this sentence, in other pairs. That is allowed: the label 0 says only that a word is not this pair's target.",
    )
  );
}
