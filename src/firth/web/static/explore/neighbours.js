// A word's nearest neighbours, as a list and as a small map.

import { link } from "shared/address.js";
import { h } from "shared/dom.js";
import { fixed, whole } from "shared/format.js";
import { ask, data } from "shared/page.js";
import { bar, choice } from "shared/widgets.js";
import { go } from "explore/fields.js";
import { TONES, smallMap, strip, wordLink } from "explore/parts.js";

const FREQUENT = 10_000;

export default {
  title: "Neighbours",
  defaults: { word: data.examples.word, top: "0" },
  load: ({ word, top }) => ask("neighbours", { word, top }),
  head: () => null,
  body: ({ query, points }, parameters) => [
    h(
      "header.entry",
      h("div", h("h1", query.word), h("p.note", summary(query))),
      h(
        "div.row",
        h("div.field.text", h("span", `Its vector, of length ${fixed(query.length)}`), strip(query.vector)),
        data.size > FREQUENT &&
          choice(
            "Neighbours among",
            [
              ["0", "All words"],
              [String(FREQUENT), `The first ${whole(FREQUENT)}`],
            ],
            parameters.top,
            (top) => go(parameters, { top }),
          ),
      ),
    ),
    h(
      "div.columns",
      h("section.card.list", { key: query.word }, table(points.slice(1))),
      h(
        "section.card",
        h(
          "div.caption",
          h("h2", "Its neighbourhood, as a map"),
          h(
            "span.chips",
            h("a.chip", { href: link({ view: "senses", word: query.word }) }, "Senses"),
            h("a.chip", { href: link({ view: "map", word: query.word }) }, "Larger map"),
          ),
        ),
        smallMap(points, 470),
      ),
    ),
  ],
};

function summary({ rank, count }) {
  if (rank == null) return "Not in the vocabulary: guessed from its character n-grams";
  return `Word ${whole(rank)} of ${whole(data.size)}${count == null ? "" : ` · count ${whole(count)}`}`;
}

function table(near) {
  const counted = near.some(({ count }) => count != null);
  const row = ({ word, cosine, count, rank, group }) =>
    h(
      "tr",
      h("th", h("a", { href: wordLink(word) }, word)),
      h("td", bar(cosine, { tone: TONES[group], text: fixed(cosine, 3) })),
      h("td.soft", whole(count ?? rank)),
    );
  return h(
    "table.words",
    h("thead", h("tr", h("th", "Neighbour"), h("th", "Cosine"), h("th", counted ? "Count" : "Row"))),
    h("tbody", near.map(row)),
  );
}
