// The explorer's frame. The address holds all of a view's state, so a link restores it.
//
// A view has a `title`, the `defaults` of its parameters, `load(parameters)` for the server's answer,
// `head(parameters)` for what it always shows, and `body(answer, parameters, redraw)`. A fixed `headline`,
// with its `lead`, stands above both.

import { h, render } from "shared/dom.js";
import { ask, data, fromLink, link } from "shared/page.js";
import { heading, problem } from "explore/parts.js";
import { startSearch } from "explore/search.js";
import neighbours from "explore/neighbours.js";
import map from "explore/map.js";
import analogies from "explore/analogies.js";
import senses from "explore/senses.js";
import sentences from "explore/sentences.js";
import context from "explore/context.js";
import model from "explore/model.js";

const VIEWS = new Map(Object.entries({ neighbours, map, analogies, senses, sentences, context, model }));
const main = document.querySelector("main");
const visited = new Map(); // each view's last address, to which its tab returns
let latest = 0;
let redraw = () => {};

async function show() {
  const given = fromLink();
  const name = VIEWS.has(given.view) ? given.view : "neighbours";
  const view = VIEWS.get(name);
  const parameters = { ...view.defaults, ...given, view: name };
  const turn = ++latest;
  visited.set(name, link(parameters));
  document.title = `${view.title} · ${data.name}`;
  drawTabs(name);

  const top = view.headline && heading(view.headline, view.lead);
  const draw = (body) =>
    render(main, h("div.stack", { key: name }, top, view.head(parameters), h("div.body.stack", body)));
  if (main.dataset.view !== name) (redraw = () => draw(h("p.note", view.waiting ?? "Working…")))();
  main.dataset.view = name;
  main.ariaBusy = true;
  const body = await view.load(parameters).then(
    (answer) => () => view.body(answer, parameters, () => redraw()),
    (error) => () => problem(error),
  );
  if (turn !== latest) return;
  main.ariaBusy = false;
  (redraw = () => draw(body()))();
}

function drawTabs(current) {
  const tab = ([name, view]) =>
    h(
      "a",
      { href: visited.get(name) ?? link({ view: name }), "aria-current": name === current ? "page" : null },
      view.title,
    );
  render(document.querySelector("#views"), [...VIEWS].map(tab));
}

render(
  document.querySelector("#model"),
  `${data.name} · ${data.facts.words} words × ${data.facts.dimensions}`,
);
startSearch(document.querySelector("#search"));
addEventListener("hashchange", show);
addEventListener("resize", () => redraw());
await show();
ask("prepare").catch(() => {}); // if the server has gone, the next view says so
