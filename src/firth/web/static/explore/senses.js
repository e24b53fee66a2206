// A word's senses: its neighbours in clusters, or the word between two lists.

import { chart } from "shared/chart.js";
import { h, sized } from "shared/dom.js";
import { fixed } from "shared/format.js";
import { ask, data } from "shared/page.js";
import { dots, line } from "shared/plane.js";
import { bar, choice, figure } from "shared/widgets.js";
import { form, go, textField, wordField } from "explore/fields.js";
import { TONES, chip, guesses, heading, smallMap, wordLink } from "explore/parts.js";

const [first, second] = data.examples.poles;

export default {
  title: "Senses",
  defaults: { word: data.examples.ambiguous, by: "clusters", k: "3", first, second },
  load: ({ by, word, k, first, second }) =>
    by === "lists" ? ask("poles", { word, first, second }) : ask("senses", { word, k }),
  head: (parameters) => [
    h(
      "div.toolbar",
      heading(
        `Senses of ${parameters.word}`,
        "One vector has to serve all of a word's meanings, but its neighbours may still tell them apart.",
      ),
      choice(
        "Method",
        [
          ["clusters", "Clusters"],
          ["lists", "Two lists"],
        ],
        parameters.by,
        (by) => go(parameters, { by }),
      ),
    ),
    parameters.by === "lists"
      ? form(
          parameters,
          "Compare",
          wordField("Word", "word", parameters),
          textField("First list", "first", parameters),
          textField("Second list", "second", parameters),
        )
      : h(
          "div.row",
          form(parameters, "Group", wordField("Word", "word", parameters)),
          choice("Clusters", [["0", "Auto"], "2", "3", "4", "6"], parameters.k, (k) => go(parameters, { k })),
        ),
  ],
  body: (answer, { by }) =>
    by === "lists"
      ? [guesses([answer.query, ...answer.lists.flat()]), poles(answer)]
      : [guesses(answer.points), clusters(answer)],
};

function clusters({ similarities, points }) {
  const sense = (similarity, group) => {
    const words = points.filter((point) => point.group === group).map(({ word }) => word);
    return h(
      "div.sense",
      { class: TONES[group] },
      h("div.caption", h("h3", words[0]), h("span.note", `mean cosine ${fixed(similarity)}`)),
      h("div.chips", words.map(chip)),
    );
  };
  return h(
    "div.columns.mirrored",
    h("section.card", smallMap(points, 440)),
    h("section.card.stack", similarities.map(sense)),
  );
}

function poles(answer) {
  const { query, lists, unknown } = answer;
  const row =
    (tone) =>
    ({ word, cosine }) =>
      h("tr", h("th", h("a", { href: wordLink(word) }, word)), h("td", bar(cosine, { tone })));
  return h(
    "div.columns.mirrored",
    h(
      "section.card",
      sized((width) => scatter(answer, width, 440)),
    ),
    h(
      "section.card.stack",
      h(
        "div.row",
        ["first", "second"].map((name, i) =>
          figure(fixed(query.at[i]), `with the ${name} list's mean`, TONES[i]),
        ),
      ),
      h(
        "table.words",
        h("thead", h("tr", h("th", "Word"), h("th", `Cosine with ${query.word}`))),
        lists.map((list, i) => h("tbody", list.map(row(TONES[i])))),
      ),
      unknown.length > 0 && h("p.problem", `Not in the vocabulary: ${unknown.join(", ")}`),
    ),
  );
}

function scatter({ query, lists, near }, width, height) {
  const points = [
    { ...query, tone: "ink", strong: true, size: 18 },
    ...lists.flatMap((list, i) =>
      list.map((point) => ({ ...point, tone: TONES[i], strong: true, size: 13 })),
    ),
    ...near.map((point) => ({ ...point, size: 12 })),
  ];
  const all = points.flatMap(({ at }) => at);
  const values = [Math.min(...all) - 0.04, Math.max(...all) + 0.04];
  const [x, y] = ["first", "second"].map((name) => ({ name: `Cosine with the ${name} list`, values }));
  return chart({ width, height, x, y }, (place, area) => [
    line(...values.map((value) => place([value, value])), "guide"),
    dots(
      points.map((point) => ({ ...point, ...place(point.at), href: wordLink(point.word) })),
      width,
      height,
      { rings: 2, area },
    ),
  ]);
}
