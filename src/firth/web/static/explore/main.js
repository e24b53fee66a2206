// The explorer's frame. The address holds all of a view's state, so a link restores it.
//
// A view has a `title`, the `defaults` of its parameters, `load(parameters)` for the server's answer,
// `head(parameters)` for what it always shows, and `body(answer, parameters, adjust)`. A fixed `headline`,
// with its `lead`, stands above both. `adjust(changes)` sets parameters that need no new answer, and
// `waiting()` may say what a slow answer waits for.

import { followAddress, link, record } from "shared/address.js";
import { h, render } from "shared/dom.js";
import { ask, data } from "shared/page.js";
import { resetFields } from "explore/fields.js";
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
let body = () => null; // the last answer, which stays in sight, dimmed, until the next one comes
let redraw = () => {};

async function show(given) {
  const name = VIEWS.has(given.view) ? given.view : "neighbours";
  const view = VIEWS.get(name);
  const parameters = { view: name };
  for (const [key, usual] of Object.entries(view.defaults)) parameters[key] = given[key] ?? usual;
  const turn = ++latest;

  function keep(how) {
    record(parameters, how);
    visited.set(name, link(parameters));
    drawTabs(name);
    redraw();
  }
  function adjust(changes) {
    if (turn !== latest) return;
    Object.assign(parameters, changes);
    keep({ dragging: true });
  }

  if (main.dataset.view !== name) body = () => null;
  document.title = `${view.title} · ${data.name}`;
  main.dataset.view = name;
  main.ariaBusy = true;
  redraw = () => draw(view, parameters);
  keep();
  resetFields();

  const answered = await view.load(parameters).then(
    (answer) => () => view.body(answer, parameters, adjust),
    (error) => () => problem(error, parameters),
  );
  if (turn !== latest) return;
  body = answered;
  main.ariaBusy = false;
  redraw();
}

function draw(view, parameters) {
  const status = main.ariaBusy === "true" ? (view.waiting?.() ?? "Working…") : null;
  render(
    main,
    h(
      "div.stack",
      { key: parameters.view },
      view.headline && heading(view.headline, view.lead),
      view.head(parameters),
      h("div.answer", h("p.status", { role: "status" }, status), h("div.body.stack", body())),
    ),
  );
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
addEventListener("resize", () => redraw());
await followAddress(show);
ask("prepare").catch(() => {}); // if the server has gone, the next view says so
