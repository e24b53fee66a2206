// What a shortcut costs beside full softmax, here and with a real vocabulary.

import { whole } from "shared/format.js";
import { data } from "shared/page.js";
import { bar } from "shared/widgets.js";
import { row, table, wide } from "explain/tables.js";

export function cost(name, words, here, large, text) {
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
