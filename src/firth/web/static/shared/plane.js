// Points, arrows and axes on a plane.

import { h } from "shared/dom.js";
import { placeLabels, shortened } from "shared/labels.js";

export function canvas(width, height, label, ...children) {
  return h("svg.canvas", { width, height, role: "group", "aria-label": label }, children);
}

/** The function from a point to pixels that fits all of `points`. It keeps angles, unless `stretch`. */
export function fit(points, width, height, { margin = [56, 32], stretch = false } = {}) {
  const [across, up] = [width, height].map((room, axis) => {
    const values = points.map((point) => point[axis]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return { middle: (low + high) / 2, scale: (room - 2 * margin[axis]) / (high - low || 1e-3) };
  });
  if (!stretch) across.scale = up.scale = Math.min(across.scale, up.scale);
  return ([x, y]) => ({
    x: width / 2 + (x - across.middle) * across.scale,
    y: height / 2 - (y - up.middle) * up.scale,
  });
}

/**
 * Dots with labels. A mark has `x`, `y` and `word`, and may have `tone`, `strong`, `size` and `href`.
 * A label lies within `area`, and up to `rings` − 1 lines away from its dot.
 */
export function dots(marks, width, height, { rings = 4, avoid = [], area } = {}) {
  area ??= { left: 0, top: 0, right: width, bottom: height };
  const room = Math.min((area.right - area.left) / 2 - 10, 240); // so that one side of any dot has enough
  const shown = marks
    .filter(({ x, y }) => x >= 0 && x <= width && y >= 0 && y <= height)
    .map((mark) => ({ size: mark.strong ? 15 : 13, ...mark }))
    .map((mark) => ({ ...mark, text: shortened(mark.word, room, mark.size) }));
  const boxes = placeLabels(shown, area, rings, avoid);
  const dot = ({ x, y, word, tone, strong, href }, i) =>
    h(
      href ? "a" : "g",
      { class: tone, href, tabindex: href && -1 },
      boxes[i]?.far &&
        line(
          { x, y },
          { x: boxes[i].left > x ? boxes[i].left : boxes[i].right, y: middle(boxes[i]) },
          "leader",
        ),
      h("circle.dot", { class: !boxes[i] && "unnamed", cx: x, cy: y, r: strong ? 5 : 3.2 }, h("title", word)),
    );
  const label = ({ word, text, tone, strong, size, href }, i) =>
    boxes[i] &&
    h(
      href ? "a" : "g",
      { class: tone, href, tabindex: href && 0, "aria-label": href && word },
      text !== word && h("title", word),
      h(
        "text.label",
        { class: strong && "strong", x: boxes[i].left + 1, y: middle(boxes[i]), "font-size": size },
        text,
      ),
    );
  return [h("g", shown.map(dot)), h("g", shown.map(label))];
}

const middle = (box) => (box.top + box.bottom) / 2;

export const line = (from, to, kind) =>
  h("line", { class: kind, x1: from.x, y1: from.y, x2: to.x, y2: to.y });

export const polyline = (points, kind) =>
  h("polyline", { class: kind, points: points.map(({ x, y }) => `${x},${y}`).join(" ") });

/** An arrow that stops just short of the dot at `to`. */
export function arrow(from, to, kind) {
  const length = Math.max(Math.hypot(to.x - from.x, to.y - from.y) - 7, 0);
  const turn = (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;
  return h(
    "g.arrow",
    { class: kind, transform: `translate(${from.x} ${from.y}) rotate(${turn})` },
    length > 10 && [h("line", { x2: length - 8 }), h("path", { d: `M${length} 0l-11 -4.5v9z` })],
  );
}

export function axes(origin, width, height) {
  return [
    line({ x: 0, y: origin.y }, { x: width, y: origin.y }, "axis"),
    line({ x: origin.x, y: 0 }, { x: origin.x, y: height }, "axis"),
  ];
}
