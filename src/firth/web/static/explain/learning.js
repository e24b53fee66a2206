// The backward pass: loss, gradient and update, for skip-gram and for CBOW.

import { chart } from "shared/chart.js";
import { h, sized } from "shared/dom.js";
import { fixed } from "shared/format.js";
import { dots, polyline } from "shared/plane.js";
import { bar, figure } from "shared/widgets.js";
import { diagram } from "explain/diagram.js";
import { note, pairPicker, sentence, sideBySide, statement, toned, vector } from "explain/parts.js";
import { cell, cells, largest, row, table, wide } from "explain/tables.js";
import { chosen, decimals } from "explain/state.js";

export const loss = {
  draw({
    numbers: {
      words,
      network: { curve, uniform },
    },
  }) {
    const { target, targetId, forward, pair } = chosen();
    const point = [forward.probabilities[targetId], pair.softmax.gradient.loss];
    const x = { name: "Probability given to the target", values: [0, 1] };
    const y = { name: "Loss", values: [0, curve[0][1]] };
    return [
      pairPicker(),
      sized((width) =>
        chart({ width, height: 300, x, y }, (place, area) => [
          polyline(curve.map(place), "curve ink"),
          polyline([[0, point[1]], point, [point[0], 0]].map(place), "guide"),
          dots([{ ...place(point), word: target, tone: "orange", strong: true }], width, 300, {
            area,
            avoid: curve.slice(1).map((to, i) => [place(curve[i]), place(to)]),
          }),
        ]),
      ),
      h(
        "div.row.spread",
        figure(fixed(point[0], decimals()), `P(${target})`, "violet"),
        figure(fixed(point[1]), "loss", "orange"),
        figure(fixed(uniform), `loss of an even guess, log ${words.length}`),
      ),
    ];
  },
};

export const gradient = {
  draw({ numbers: { words, one_hot } }) {
    const { target, targetId, window, place, forward, pair } = chosen();
    const slopes = pair.softmax.gradient.of_scores.flat();
    const line = (word, i) =>
      row(
        word,
        i === targetId ? "tall lit orange" : "tall",
        cell(forward.probabilities[i], { tone: "violet", digits: decimals() }),
        h("td.soft", "−"),
        cell(one_hot[window[place]][i], { digits: 0, tone: "orange" }),
        h("td.soft", "="),
        wide(bar(slopes[i], { signed: true, text: fixed(slopes[i], decimals()) })),
      );
    return [
      pairPicker(),
      table(null, ["", "guess", "", "truth", "", "gradient, g"], words.map(line), "full"),
      note("A step goes against the gradient: up for ", toned("orange", target), ", and down for the rest."),
    ];
  },
};

export const update = {
  draw({ numbers: { words, network } }) {
    const {
      target,
      centreId,
      targetId,
      forward,
      pair: { softmax },
    } = chosen();
    const { gradient, after } = softmax;
    const change = (title, name, litRow, tone) => {
      const slopes = gradient[`of_${name}`];
      const kind = (i) => (i === litRow ? `lit ${tone}` : slopes[i].every((value) => value === 0) && "dim");
      const line = (word, i) =>
        row(
          word,
          kind(i),
          cells(network[name][i]),
          h("td.soft", `− ${network.rate} ×`),
          cells(slopes[i], { digits: decimals() }),
          h("td.soft", "="),
          cells(softmax[name][i], { digits: 3 }),
        );
      const span = (text) => [text, forward.hidden.length];
      return table(
        null,
        ["", span(title), "", span("its gradient"), "", span("after the step")],
        words.map(line),
        "centred snug",
      );
    };
    return [
      pairPicker(),
      statement(
        "P(",
        toned("orange", target),
        `) goes from ${fixed(forward.probabilities[targetId], decimals())} to ${fixed(after.probability, decimals())}, `,
        `and the loss from ${fixed(gradient.loss)} to `,
        h("b", fixed(after.loss)),
        ".",
      ),
      change("Input table E", "inputs", centreId, "blue"),
      change("Output table E′", "outputs", targetId, "orange"),
      note(
        `h is ${vector(forward.hidden)}. g is `,
        words.map((word, i) => `${fixed(gradient.of_scores[i][0], decimals())} for ${word}`).join(", "),
        ".",
      ),
    ];
  },
};

export const cbow = {
  draw({ numbers }) {
    const {
      tokens,
      words,
      ids,
      network: { inputs },
    } = numbers;
    const {
      window,
      forward: {
        cbow: { gradient },
      },
    } = chosen();
    const bag = window.map((position) => ids[position]);
    const slope = { digits: 3, most: largest(gradient.of_hidden) };
    const share = (id) => h("td.soft", `${bag.filter((other) => other === id).length}/${bag.length}`);
    return [
      sentence(),
      sized((width) =>
        diagram(
          numbers,
          { bag, hidden: gradient.hidden[0], probabilities: gradient.probabilities.flat() },
          width,
          170,
        ),
      ),
      sideBySide(
        table("Forward: the rows are averaged", null, [
          window.map((position) => row(tokens[position], "named orange", cells(inputs[ids[position]]))),
          row("mean, h", "total", cells(gradient.hidden[0], { digits: 3 })),
        ]),
        table("Backward: the gradient is shared", null, [
          row("of h", "source", h("td"), cells(gradient.of_hidden[0], slope)),
          [...new Set(bag)].map((id) =>
            row(words[id], "named orange", share(id), cells(gradient.of_inputs[id], slope)),
          ),
        ]),
      ),
      note(
        "Scores, probabilities and the gradient of h come as before, from this h and from E′ before its step.",
      ),
    ];
  },
};
