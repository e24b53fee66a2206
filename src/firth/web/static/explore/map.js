// A large map of the frequent words, or of one word's neighbourhood.

import { link } from "shared/address.js";
import { h, sized } from "shared/dom.js";
import { ask, data } from "shared/page.js";
import { canvas, dots, fit } from "shared/plane.js";
import { choice } from "shared/widgets.js";
import { Camera, UNMOVED } from "explore/camera.js";
import { form, go, wordField } from "explore/fields.js";
import { guesses, heading, look, wordLink } from "explore/parts.js";

/** Another map starts unmoved. */
const anew = (parameters) => ({ ...parameters, ...UNMOVED });

export default {
  title: "Map",
  defaults: { word: "", count: "300", ...UNMOVED },
  load: async ({ word, count }) => ({
    points: await (word ? ask("neighbourhood", { word, count }) : ask("frequent", { count })),
  }),
  head: (parameters) =>
    h(
      "div.toolbar",
      parameters.word
        ? heading(
            `Around ${parameters.word}`,
            h("a.chip.blue", { href: wordLink(parameters.word) }, "List its neighbours"),
          )
        : heading("The most frequent words"),
      h(
        "div.row",
        choice(
          "Show",
          [
            [false, "Frequent words"],
            [true, "A neighbourhood"],
          ],
          Boolean(parameters.word),
          (around) => go(anew(parameters), { word: around ? parameters.word || data.examples.word : "" }),
        ),
        choice("Words", ["100", "300", "1000"], parameters.count, (count) => go(anew(parameters), { count })),
        parameters.word !== "" && form(anew(parameters), "Draw", wordField("Around", "word", parameters)),
      ),
    ),
  body(answer, parameters, adjust) {
    const camera = (answer.camera ??= new Camera(parameters, adjust));
    const button = (name, text, onclick) =>
      h("button", { type: "button", "aria-label": name, onclick }, text);
    return [
      guesses(answer.points),
      h(
        "section.card.atlas",
        h(
          "div.zoom",
          button("Zoom in", "+", () => camera.zoom(1.6)),
          button("Zoom out", "−", () => camera.zoom(1 / 1.6)),
          button("Reset the map", "↺", () => camera.reset()),
        ),
        h(
          "div.surface",
          {
            tabindex: 0,
            role: "application",
            "aria-label": "Map. Arrow keys pan; plus and minus zoom; Tab goes through the words.",
            ...camera.events,
          },
          sized((width) => draw(answer.points, parameters, camera, width, Math.max(innerHeight - 290, 420))),
        ),
      ),
      h(
        "p.note",
        "Drag to pan, and scroll or pinch for more labels. Click a word, or Tab to it and press Enter, to see its neighbourhood. ",
        "The layout is t-SNE: words that lie close are alike, but long distances mean little.",
      ),
    ];
  },
};

function draw(points, parameters, camera, width, height) {
  const place = fit(
    points.map(({ at }) => at),
    width,
    height,
    { margin: [48, 24], stretch: true },
  );
  const lens = camera.lens(width, height);
  const mark = (point, i) => ({
    ...lens(place(point.at)),
    word: point.word,
    href: link({ ...anew(parameters), word: point.word }),
    ...look(point, parameters.word && i === 0),
  });
  return canvas(width, height, "A map of words", dots(points.map(mark), width, height, { rings: 1 }));
}
