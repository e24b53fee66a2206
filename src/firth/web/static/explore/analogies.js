// A is to B as C is to what? Drawn as arrows between the real vectors.

import { link } from "shared/address.js";
import { h, sized } from "shared/dom.js";
import { fixed } from "shared/format.js";
import { ask, data } from "shared/page.js";
import { arrow, canvas, dots, fit, line } from "shared/plane.js";
import { bar } from "shared/widgets.js";
import { form, wordField } from "explore/fields.js";
import { guesses, wordLink } from "explore/parts.js";

const terms = ([a, b, c]) => ({ a, b, c });

export default {
  title: "Analogies",
  headline: "Analogies",
  lead: "Take the step from one word to another, repeat it from a third, and see which word lies nearest.",
  defaults: terms(data.examples.analogies[0]),
  load: ({ a, b, c }) => ask("analogy", { a, b, c }),
  head: (parameters) =>
    h(
      "div.toolbar",
      form(
        parameters,
        "Solve",
        wordField("This word", "a", parameters),
        wordField("is to", "b", parameters),
        wordField("as this is to what?", "c", parameters),
      ),
      h(
        "div.chips",
        data.examples.analogies.map((words) =>
          h("a.chip", { href: link({ view: "analogies", ...terms(words) }) }, `${words[0]} → ${words[1]}`),
        ),
      ),
    ),
  body: (answer) => [
    guesses(answer.given),
    h(
      "div.columns.mirrored",
      h(
        "section.card",
        sized((width) => arrows(answer, width, Math.min(width, 400))),
        h(
          "p.note",
          "The plane through the three words' unit vectors, so their arrows are true to scale. Other words are shadows on it, and may lie further off than they look.",
        ),
      ),
      h("section.card.stack", result(answer), table(answer)),
    ),
  ],
};

function result({ given: [a, b, c], answers: [best] }) {
  return h(
    "p.equation",
    `${b.word} − ${a.word} + ${c.word} ≈ `,
    h("b.toned.orange", best?.word ?? "no other word"),
  );
}

function table({ given, answers }) {
  const row =
    (tone) =>
    ({ word, cosine }, i) =>
      h(
        "tr",
        h("th", h("a", { href: wordLink(word) }, word)),
        h("td", bar(cosine, { tone: tone(i), text: fixed(cosine, 3) })),
      );
  return h(
    "table.words",
    h("thead", h("tr", h("th", "Answer"), h("th", "Cosine with the sum"))),
    h("tbody", answers.map(row((i) => (i ? "" : "orange")))),
    h("thead", h("tr", h("th", { colspan: 2 }, "Left out, as words of the question"))),
    h("tbody.soft", given.slice(1).map(row(() => "blue"))),
  );
}

function arrows({ given, answers, target }, width, height) {
  const place = fit([...given, ...answers].map(({ at }) => at).concat([target]), width, height, {
    margin: [44, 28],
  });
  const [a, b, c] = given.map(({ at }) => place(at));
  const end = place(target);
  const mark =
    (more) =>
    ({ word, at }) => ({ ...place(at), word, href: wordLink(word), ...more });
  const best = answers.slice(0, 1).map(mark({ tone: "orange", strong: true, size: 17 }));
  return canvas(
    width,
    height,
    "The analogy as arrows",
    line(a, c, "guide"),
    line(b, end, "guide"),
    arrow(a, b, "blue"),
    arrow(c, end, "blue dashed"),
    best.map((point) => arrow(c, point, "orange")),
    dots(
      [
        ...best,
        ...given.map(mark({ tone: "ink", strong: true })),
        { ...end, word: "the sum", tone: "blue" },
        ...answers.slice(1).map(mark()),
      ],
      width,
      height,
      { avoid: [[a, b], [c, end], ...best.map((point) => [c, point])] },
    ),
  );
}
