// Tables of numbers.

import { h } from "shared/dom.js";
import { fixed } from "shared/format.js";

export const largest = (values) => Math.max(...values.flat().map(Math.abs));

/** A number on a ground whose strength follows its size. */
export function cell(value, { digits = 2, most = 1, tone, kind, onclick } = {}) {
  const text = Number.isInteger(value) && (digits === 0 || value === 0) ? value : fixed(value, digits);
  const style = `--heat:${Math.min(Math.abs(value) / (most || 1), 1)}`;
  return h(
    "td.cell",
    { class: [tone ?? (value < 0 ? "minus" : "plus"), value === 0 && "zero", kind], style },
    onclick ? h("button", { onclick }, text) : text,
  );
}

/** A table that scrolls sideways when it must. `heads` are names, or pairs of a name and a span. */
export function table(caption, heads, rows, kind) {
  const head = (name) => (Array.isArray(name) ? h("th", { colspan: name[1] }, name[0]) : h("th", name));
  return h(
    "div.scroll",
    { class: kind },
    caption && h("h2", caption),
    h(
      "table.numbers",
      { "aria-label": caption },
      heads && h("thead", h("tr", heads.map(head))),
      h("tbody", rows),
    ),
  );
}

export const row = (name, kind, ...cells) => h("tr", { class: kind }, h("th", { scope: "row" }, name), cells);
export const wide = (content) => h("td.wide", content);

/** A matrix with named rows. `look(i, j)` gives the options of a cell, and `rowKind(i)` the class of a row. */
export function matrix(caption, names, columns, values, look = () => ({}), rowKind = () => null) {
  const rows = values.map((numbers, i) =>
    row(
      names[i],
      rowKind(i),
      numbers.map((value, j) => cell(value, look(i, j))),
    ),
  );
  return table(caption, columns && ["", ...columns], rows);
}
