// The search box, which suggests words as one types. `/` jumps to it.

import { visit } from "shared/address.js";
import { h, render } from "shared/dom.js";
import { whole } from "shared/format.js";
import { ask } from "shared/page.js";
import { wordLink } from "explore/parts.js";

export function startSearch(box) {
  let found = [];
  let chosen = -1; // until the reader picks a suggestion, Enter opens just what they typed
  const input = () => box.querySelector("input");

  function offer(words) {
    [found, chosen] = [words, -1];
    draw();
  }

  function open(word) {
    visit(wordLink(word));
    input().value = "";
    offer([]);
  }

  async function suggest() {
    const typed = input().value;
    offer(found); // what was picked was for other letters
    const words = typed ? await ask("complete", { text: typed }).catch(() => []) : [];
    if (input().value === typed) offer(words);
  }

  function onkeydown(event) {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (move && found.length) {
      event.preventDefault();
      chosen = chosen + move < 0 ? found.length - 1 : (chosen + move) % found.length;
      draw();
    } else if (event.key === "Escape") offer([]);
    else if (event.key === "Enter" && !event.isComposing && input().value)
      open(found[chosen]?.word ?? input().value);
  }

  function option({ word, count, guessed }, i) {
    const onmousedown = (event) => (event.preventDefault(), open(word));
    return h(
      "li",
      { id: `found-${i}`, role: "option", "aria-selected": i === chosen, onmousedown },
      h("span", word),
      h("span.soft", guessed ? "guessed" : count != null && whole(count)),
    );
  }

  function draw() {
    render(
      box,
      h("input", {
        role: "combobox",
        placeholder: "Search for a word",
        "aria-label": "Search for a word",
        "aria-controls": "found",
        "aria-expanded": found.length > 0,
        "aria-activedescendant": chosen >= 0 ? `found-${chosen}` : null,
        maxlength: 1000,
        autocomplete: "off",
        autocapitalize: "none",
        spellcheck: "false",
        oninput: suggest,
        onkeydown,
        onblur: () => offer([]),
      }),
      h("kbd", { "aria-hidden": true }, "/"),
      h(
        "ul",
        { id: "found", role: "listbox", "aria-label": "Words", hidden: !found.length },
        found.map(option),
      ),
    );
  }

  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input")) return;
    event.preventDefault();
    input().focus();
  });
  draw();
}
