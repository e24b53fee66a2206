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

/** A table that scrolls when it must, under its names. `heads` are names, or pairs of a name and a span. */
export function table(caption, heads, rows, kind) {
  const head = (name) =>
    Array.isArray(name) ? h("th", { colspan: name[1] }, name[0]) : h("th", { title: name }, name);
  return h(
    "div.table",
    { class: kind },
    caption && h("h2", caption),
    h(
      "div.scroll",
      h(
        "table.numbers",
        { "aria-label": caption },
        heads && h("thead", h("tr", heads.map(head))),
        h("tbody", rows),
      ),
    ),
  );
}

/** Scrolls each table to the cell that the text is about, and lets the keyboard scroll it too. */
export function revealMarked(parent) {
  for (const box of parent.querySelectorAll(".scroll")) {
    if (box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight) box.tabIndex = 0;
    else box.removeAttribute("tabindex");
    const marked = box.querySelector(".marked");
    if (!marked) continue;
    const [cell, frame] = [marked, box].map((element) => element.getBoundingClientRect());
    const left = marked.closest("tr").firstChild.getBoundingClientRect().right;
    const top = box.querySelector("thead th")?.getBoundingClientRect().bottom ?? frame.top;
    const [right, bottom] = [frame.left + box.clientWidth, frame.top + box.clientHeight];
    if (cell.left < left || cell.right > right) box.scrollLeft += (cell.left + cell.right - left - right) / 2;
    if (cell.top < top || cell.bottom > bottom) box.scrollTop += (cell.top + cell.bottom - top - bottom) / 2;
  }
}

export const cells = (values, options) => values.map((value) => cell(value, { kind: "small", ...options }));
export const row = (name, kind, ...content) =>
  h("tr", { class: kind }, h("th", { scope: "row", title: name }, name), content);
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
