// A view's fields. What is typed in them joins the address at the next press of any of the view's buttons.

import { link, visit } from "shared/address.js";
import { h, render } from "shared/dom.js";
import { ask } from "shared/page.js";

const inputs = () => [...document.querySelectorAll("main input")];

/** Asks the question that the fields show, with `changes`. It is asked again even if nothing differs. */
export function go(parameters, changes) {
  const typed = inputs()
    .filter(({ value }) => value)
    .map(({ name, value }) => [name, value]);
  visit(link({ ...parameters, ...Object.fromEntries(typed), ...changes }));
}

/** After a link, or the browser's Back, the fields show the address's question and no half-typed one. */
export function resetFields() {
  for (const input of inputs()) if (input.value !== input.props.value) input.value = input.props.value;
}

export function form(parameters, action, ...fields) {
  const onsubmit = (event) => {
    event.preventDefault();
    go(parameters);
  };
  return h("form.row", { onsubmit }, fields, h("button.primary", action));
}

export function textField(label, name, parameters, more = {}) {
  const props = {
    name,
    value: parameters[name],
    required: true,
    maxlength: 1000,
    autocomplete: "off",
    autocapitalize: "none",
  };
  return h(
    "label.field",
    { class: more.list ? "word" : "text" },
    h("span", label),
    h("input", { ...props, ...more }),
  );
}

export function wordField(label, name, parameters) {
  const oninput = async ({ target }) => {
    const text = target.value;
    const found = await ask("complete", { text }).catch(() => []);
    if (target.value === text)
      render(
        document.querySelector("#words"),
        found.map(({ word }) => h("option", word)),
      );
  };
  return textField(label, name, parameters, { list: "words", spellcheck: "false", oninput });
}
