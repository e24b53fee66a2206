// Two sentences, compared by the means of their words' vectors.

import { h } from "shared/dom.js";
import { fixed } from "shared/format.js";
import { ask, data } from "shared/page.js";
import { figure } from "shared/widgets.js";
import { form, textField } from "explore/fields.js";
import { guesses, strip, wordLink } from "explore/parts.js";

const [first, second] = data.examples.sentences;

export default {
  title: "Sentences",
  headline: "Two sentences",
  lead: "The simplest vector for a sentence is the mean of its words' vectors. It keeps the topic, and loses the words' order.",
  defaults: { first, second },
  load: ({ first, second }) => ask("sentences", { first, second }),
  head: (parameters) =>
    form(
      parameters,
      "Compare",
      textField("First sentence", "first", parameters),
      textField("Second sentence", "second", parameters),
    ),
  body: ({ sentences, cosine, phrases }) => [
    guesses(sentences.flatMap(({ words }) => words)),
    h("div.halves", sentences.map(card)),
    h(
      "section.card.verdict",
      figure(fixed(cosine, 3), "cosine of the two means", "blue"),
      h("p", verdict(sentences, phrases)),
    ),
  ],
};

function card({ words, mean }) {
  const row = ({ word, vector }) =>
    vector
      ? [h("a", { href: wordLink(word) }, word), strip(vector)]
      : [h("s.soft", word), h("span.note", "unknown, so left out")];
  return h("section.card.strips", words.map(row), h("hr"), h("b", "mean"), strip(mean));
}

function verdict(sentences, phrases) {
  const alike = (keep) => {
    const [one, other] = sentences.map(({ words }) =>
      JSON.stringify(
        words
          .filter(keep)
          .map(({ word }) => word)
          .sort(),
      ),
    );
    return one === other;
  };
  if (alike(() => true))
    return "The same tokens give the same mean in any order. Who did what to whom is lost.";
  if (alike(({ vector }) => vector))
    return "But for the words that were left out, both hold the same tokens. So the model cannot tell them apart.";
  return phrases
    ? "This model joins some neighbouring words into phrases. Their order changes this number only where it makes or breaks a phrase."
    : "Shuffle the words of either sentence, and this number stays just as it is.";
}
