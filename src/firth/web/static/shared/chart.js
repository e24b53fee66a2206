// A chart's frame: scales, grid lines and the names of its axes.

import { h } from "shared/dom.js";
import { fixed } from "shared/format.js";
import { canvas, line } from "shared/plane.js";

const MARGIN = { left: 44, right: 16, top: 30, bottom: 40 };

/** `x` and `y` each have a `name` and `values` to span. `draw(place, area)` gives what lies on the grid. */
export function chart({ width, height, x, y }, draw) {
  const across = scale(x, MARGIN.left, width - MARGIN.right, 44);
  const up = scale(y, height - MARGIN.bottom, MARGIN.top, 56);
  const area = { left: MARGIN.left, top: MARGIN.top - 10, right: width, bottom: height - MARGIN.bottom + 4 };
  return canvas(
    width,
    height,
    `${y.name} by ${x.name}`,
    up.ticks.map(({ at, text }) => [
      line({ x: MARGIN.left, y: at }, { x: width - MARGIN.right, y: at }, "grid"),
      h("text.tick", { x: MARGIN.left - 8, y: at + 4, "text-anchor": "end" }, text),
    ]),
    across.ticks.map(({ at, text }) =>
      h("text.tick", { x: at, y: height - 22, "text-anchor": "middle" }, text),
    ),
    h("text.axis-name", { x: 0, y: 12 }, y.name),
    h("text.axis-name", { x: width - MARGIN.right, y: height - 4, "text-anchor": "end" }, x.name),
    h(
      "g",
      draw(([a, b]) => ({ x: across.place(a), y: up.place(b) }), area),
    ),
  );
}

function scale({ values, whole }, from, to, spacing) {
  let [low, high] = [Math.min(...values), Math.max(...values)];
  // A lone value stands in the middle. No other whole number comes into view, as there is no data for one.
  const slack = whole ? 0.5 : Math.abs(low) / 10 || 1;
  if (low === high) [low, high] = [low - slack, high + slack];
  const rough = Math.max(((high - low) * spacing) / Math.abs(to - from), whole ? 1 : 0);
  const power = Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((n) => n * 10 ** power).find((n) => n >= rough);
  const place = (value) => from + ((value - low) / (high - low)) * (to - from);
  const ticks = [];
  for (let n = Math.ceil(low / step); n * step <= high + step / 1000; n++) {
    ticks.push({ at: place(n * step), text: fixed(n * step, Math.max(-Math.floor(Math.log10(step)), 0)) });
  }
  return { place, ticks };
}
