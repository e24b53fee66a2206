// The model's size, settings and loss curve.

import { chart } from "shared/chart.js";
import { h, sized } from "shared/dom.js";
import { fixed } from "shared/format.js";
import { data } from "shared/page.js";
import { polyline } from "shared/plane.js";
import { figure } from "shared/widgets.js";
import { heading, legend } from "explore/parts.js";

const { name, facts, settings, history } = data;
const curves = [
  ["loss", "training", "blue"],
  ["validation_loss", "validation", "orange"],
]
  .map(([key, label, tone]) => ({
    label,
    tone,
    points: history.filter((record) => key in record).map((record) => [record.epoch, record[key]]),
  }))
  .filter(({ points }) => points.length);

const ending = ({ label, tone, points }) => [tone, `${label}, ending at ${fixed(points.at(-1)[1], 3)}`];

export default {
  title: "Model",
  defaults: {},
  load: async () => null,
  head: () => heading(name),
  body: () => [
    h(
      "section.card.row.facts",
      Object.entries(facts).map(([fact, value]) => figure(value, fact)),
    ),
    h(
      "div.halves",
      h(
        "section.card",
        curves.length
          ? [sized(losses), legend(curves.map(ending))]
          : h("p.note", "No history of training came with these vectors."),
      ),
      h(
        "section.card",
        h("h2", "Settings"),
        Object.keys(settings).length
          ? h(
              "dl.settings",
              Object.entries(settings).map(([setting, value]) => h("div", h("dt", setting), h("dd", value))),
            )
          : h("p.note", "These are vectors alone, with no settings."),
      ),
    ),
  ],
};

function losses(width) {
  const all = curves.flatMap(({ points }) => points);
  const x = { name: "Epoch", values: all.map(([epoch]) => epoch), whole: true };
  const y = { name: "Mean loss per prediction", values: all.map(([, loss]) => loss) };
  return chart({ width, height: 380, x, y }, (place) =>
    curves.map(({ tone, points }) =>
      h(
        "g",
        { class: tone },
        polyline(points.map(place), "curve"),
        points.length <= 50 &&
          points.map((point) =>
            h(
              "circle.dot",
              { cx: place(point).x, cy: place(point).y, r: 4 },
              h("title", `Epoch ${point[0]}: ${fixed(point[1], 3)}`),
            ),
          ),
      ),
    ),
  );
}
