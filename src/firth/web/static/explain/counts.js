// The co-occurrence matrix, PPMI and the SVD.

import { h, sized } from "shared/dom.js";
import { fixed } from "shared/format.js";
import { arrow, axes, canvas, dots, fit } from "shared/plane.js";
import { bar } from "shared/widgets.js";
import {
  fraction,
  note,
  operator,
  player,
  sentence,
  sideBySide,
  statement,
  toned,
  working,
} from "explain/parts.js";
import { largest, matrix, row, table, wide } from "explain/tables.js";
import { set } from "explain/state.js";

export const cooccurrence = {
  frames: ({ numbers }) => numbers.counts.pairs.length,
  pace: 650,
  draw({
    numbers: {
      tokens,
      counts: { words, pairs, matrix: whole },
    },
    frame,
  }) {
    const partial = whole.map((numbers) => numbers.map(() => 0));
    for (const {
      cell: [i, j],
      count,
    } of pairs.slice(0, frame))
      partial[i][j] = count;
    const now = pairs[frame - 1];
    const look = (i, j) => ({
      digits: 0,
      most: largest(whole),
      tone: "blue",
      kind: now?.cell[0] === i && now.cell[1] === j ? "large marked" : "large",
    });
    const jump = (position) =>
      set({ frame: pairs.findLastIndex(({ centre }) => centre === position) + 1, playing: false });
    return [
      sentence({ centre: now?.centre ?? 0, lit: now?.context, onclick: jump }),
      now
        ? statement(
            toned("blue", tokens[now.centre]),
            " meets ",
            toned("orange", tokens[now.context]),
            `, and their cell becomes ${now.count}.`,
          )
        : statement("Every cell starts at 0."),
      h(
        "div.beside.followed",
        matrix(
          "Centres down the side, contexts along the top",
          words,
          words,
          frame < pairs.length ? partial : whole,
          look,
          (i) => now?.cell[0] === i && "lit blue",
        ),
      ),
      player(pairs.length, "Pair"),
    ];
  },
};

export const ppmi = {
  draw({
    numbers: {
      counts: { words, pairs, matrix: counts, totals, ppmi },
    },
    cell: picked,
  }) {
    const {
      cell: [i, j],
    } = pairs.find(({ cell }) => String(cell) === picked) ?? pairs.find(({ centre }) => centre === 1);
    const mark = (a, b) => ({
      kind: a === i && b === j && "marked",
      onclick: counts[a][b] ? () => set({ cell: String([a, b]) }) : null,
    });
    return [
      statement(
        "max(0, log ",
        fraction(`${counts[i][j]} × ${pairs.length}`, [
          toned("blue", totals[i]),
          " × ",
          toned("orange", totals[j]),
        ]),
        `) = ${fixed(ppmi[i][j], 3)}`,
      ),
      note(
        `Of ${pairs.length} pairs, `,
        toned("blue", words[i]),
        ` is the centre of ${totals[i]} and `,
        toned("orange", words[j]),
        ` the context of ${totals[j]}. They meet in ${counts[i][j]}. Choose any other filled cell.`,
      ),
      h(
        "div.beside.followed",
        matrix("Counts", words, words, counts, (a, b) => ({
          digits: 0,
          most: largest(counts),
          tone: "blue",
          ...mark(a, b),
        })),
        operator("→"),
        matrix("PPMI", words, words, ppmi, (a, b) => ({ digits: 3, most: largest(ppmi), ...mark(a, b) })),
      ),
    ];
  },
};

export const svd = {
  draw: ({
    numbers: {
      counts: { words, ppmi, values, directions, points },
    },
  }) => [
    h(
      "div.split",
      h(
        "div.stack",
        table(
          "Singular values: the strengths of the first directions",
          null,
          values
            .slice(0, 6)
            .map((value, i) =>
              row(i + 1, null, wide(bar(value, { most: values[0], tone: i < 2 ? "blue" : "" }))),
            ),
          "full",
        ),
        matrix("Each word along the two strongest", words, ["1", "2"], points, () => ({ kind: "small" })),
      ),
      sized((width) => {
        const height = Math.min(width + 40, 420);
        const place = fit([[0, 0], ...points], width, height, { margin: [44, 24] });
        const origin = place([0, 0]);
        return canvas(
          width,
          height,
          "The words in two dimensions",
          axes(origin, width, height),
          points.map((point) => arrow(origin, place(point), "blue thin")),
          dots(
            points.map((point, i) => ({
              ...place(point),
              word: words[i],
              tone: "blue",
              strong: words.length < 9,
            })),
            width,
            height,
          ),
        );
      }),
    ),
    working(
      "The rows and the two directions",
      sideBySide(
        matrix("PPMI", words, words, ppmi, () => ({ digits: 3, kind: "small" })),
        operator("×"),
        matrix("Directions", words, ["1", "2"], directions, () => ({ digits: 3, kind: "small" })),
      ),
      note(
        "A word's place along a direction is the dot product of its row with it. A direction's strength is the length of its column of places.",
      ),
    ),
  ],
};
