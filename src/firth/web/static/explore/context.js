// One word in two sentences: its single static vector beside its two vectors from a BERT model.

import { chart } from "shared/chart.js";
import { h, sized } from "shared/dom.js";
import { fixed } from "shared/format.js";
import { ask, data } from "shared/page.js";
import { polyline } from "shared/plane.js";
import { figure } from "shared/widgets.js";
import { form, textField, wordField } from "explore/fields.js";
import { guesses, legend, strip } from "explore/parts.js";

const { name, installed } = data.contextual;
const EXAMPLE = {
  first: "She paid the cheque into the bank.",
  second: "They fished from the bank of the river.",
};
let loaded = false;

export default {
  title: "Context",
  headline: "One word, two contexts",
  lead: "A static model looks a word up. A contextual model reads the whole sentence, and gives each use its own vector.",
  // With no sentence in the address nothing is asked, so that opening the tab starts no download.
  defaults: { word: "bank", first: "", second: "" },
  waiting: () => (loaded ? null : `Loading ${name}. If it has to be downloaded, this can take minutes.`),
  async load({ word, first, second }) {
    if (!installed || !first || !second) return null;
    const answer = await ask("contextual", { word, first, second });
    loaded = true;
    return answer;
  },
  head(parameters) {
    if (!installed) return null;
    const values = parameters.first || parameters.second ? parameters : { ...parameters, ...EXAMPLE };
    return form(
      parameters,
      "Compare",
      wordField("Word", "word", values),
      textField("First sentence", "first", values),
      textField("Second sentence", "second", values),
    );
  },
  body(answer) {
    if (!installed)
      return advice(
        "This view needs the extra “contextual”. Install it, then start the explorer again.",
        'pip install "firth[contextual]"',
      );
    if (!answer)
      return advice(
        `Compare runs ${name} on this machine, and first downloads it if need be. To use another model:`,
        "firth explore MODEL --bert NAME",
      );
    return [
      answer.static && guesses([answer.static]),
      h(
        "div.halves",
        card(
          `Static: ${data.name}`,
          answer.uses.map((use) => ({ ...use, vector: answer.static?.vector })),
          answer.static
            ? h("p.note", "One vector, whatever stands around the word.")
            : h("p.problem", "This word is not in the vocabulary."),
        ),
        card(
          `Contextual: ${name}`,
          answer.uses,
          figure(fixed(answer.cosines.at(-1), 3), "cosine of the two vectors in the last layer", "orange"),
        ),
      ),
      h(
        "section.card",
        sized((width) => layers(answer.cosines, width)),
        legend([
          ["blue", "static: always 1"],
          ["orange", "contextual"],
        ]),
      ),
    ];
  },
};

const advice = (text, command) => h("section.card.stack", h("div", text), h("pre", command));

function card(title, uses, foot) {
  const use = ({ parts: [before, word, after], vector }) =>
    h("div", h("p.quote", before, h("mark", word), after), vector && strip(vector));
  return h("section.card", h("h2", title), h("div.stack", uses.map(use), foot));
}

function layers(cosines, width) {
  const x = { name: "Layer", values: [0, cosines.length - 1], whole: true };
  const y = { name: "Cosine of the word's two vectors", values: [Math.min(...cosines) - 0.1, 1] };
  return chart({ width, height: 220, x, y }, (place) => {
    const points = cosines.map((cosine, layer) => place([layer, cosine]));
    return [
      polyline(
        x.values.map((layer) => place([layer, 1])),
        "curve blue",
      ),
      polyline(points, "curve orange"),
      points.map(({ x, y }) => h("circle.dot.orange", { cx: x, cy: y, r: 3.5 })),
    ];
  });
}
