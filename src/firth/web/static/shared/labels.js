// Labels for points, placed so that none overlaps another.

const ruler = document.createElement("canvas").getContext("2d");
const widths = new Map();

function measure(text, size, strong) {
  const font = `${strong ? 650 : 450} ${size}px`;
  const key = `${font} ${text}`;
  if (!widths.has(key)) {
    ruler.font = `${font} ${getComputedStyle(document.body).fontFamily}`;
    widths.set(key, ruler.measureText(text).width);
  }
  return widths.get(key);
}

const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** The places for a label around a point, best first. Each further ring lies a line further up or down. */
function* sides({ x, y }, width, height, rings) {
  const box = (left, middle, far) => ({
    left,
    right: left + width,
    top: middle - height / 2,
    bottom: middle + height / 2,
    far,
  });
  for (let ring = 0; ring < rings; ring++) {
    for (const rise of ring ? [-ring * height, ring * height] : [0]) {
      yield box(x + 7, y + rise, ring > 0);
      yield box(x - 7 - width, y + rise, ring > 0);
    }
    if (!ring) for (const side of [-1, 1]) yield box(x - width / 2, y + side * (height / 2 + 5), false);
  }
}

/** Points along a line, so close together that no label fits between them. */
function along([from, to]) {
  const count = Math.ceil(Math.hypot(to.x - from.x, to.y - from.y) / 8);
  return Array.from({ length: count }, (_, i) => ({
    x: from.x + ((to.x - from.x) * i) / count,
    y: from.y + ((to.y - from.y) * i) / count,
  }));
}

/**
 * A box for each mark's label, or undefined where there is no room in `area`. Earlier marks choose first.
 * Where it can, a label also keeps off the dots and the lines in `avoid`.
 */
export function placeLabels(marks, area, rings, avoid) {
  const dots = [...marks, ...avoid.flatMap(along)].map(({ x, y }) => ({
    left: x - 2,
    right: x + 2,
    top: y - 2,
    bottom: y + 2,
  }));
  const taken = [];
  const inside = (box) =>
    box.left >= area.left && box.right <= area.right && box.top >= area.top && box.bottom <= area.bottom;
  return marks.map((mark, i) => {
    const boxes = sides(mark, measure(mark.text, mark.size, mark.strong) + 2, mark.size * 1.35, rings);
    const free = [...boxes].filter((box) => inside(box) && !taken.some((other) => overlap(box, other)));
    const box = free.slice(0, 6).find((box) => !dots.some((dot) => overlap(box, dot))) ?? free[0];
    if (box) taken.push(box);
    if (mark.strong) taken.push(dots[i]);
    return box;
  });
}

/** `text`, with an ellipsis for its middle if it is wider than `room`. Long keys often differ at the end. */
export function shortened(text, room, size = 13) {
  const fits = (candidate) => measure(candidate, size, true) <= room;
  if (fits(text)) return text;
  const letters = [...text];
  const cut = (kept) =>
    [
      ...letters.slice(0, Math.ceil(kept / 2)),
      "…",
      ...letters.slice(letters.length - Math.floor(kept / 2)),
    ].join("");
  let kept = Math.min(letters.length - 1, 40);
  while (kept > 1 && !fits(cut(kept))) kept--;
  return cut(kept);
}
