// The network with its size in memory, and as code.

import { h, sized } from "shared/dom.js";
import { size, whole } from "shared/format.js";
import { data } from "shared/page.js";
import { figure } from "shared/widgets.js";
import { diagram } from "explain/diagram.js";
import { sentence } from "explain/parts.js";
import { CHOICES, chosen, set } from "explain/state.js";

export const network = {
  draw({ numbers, words, dim }) {
    const { centreId, forward } = chosen();
    const field = (label, name, value) =>
      h(
        "label.field.short",
        h("span", label),
        h("input", {
          type: "number",
          min: CHOICES[name].least,
          max: CHOICES[name].most,
          required: true,
          value,
          oninput: ({ target }) =>
            target.validity.valid && set({ [name]: target.valueAsNumber }, { dragging: true }),
          onblur: ({ target }) => (target.value = value),
        }),
      );
    return [
      sentence(),
      sized((width) => diagram(numbers, { ...forward, bag: [centreId] }, width, 270)),
      h(
        "div.row.ruled",
        field("Words, V", "words", words),
        field("Dimensions, d", "dim", dim),
        figure(
          size(words * dim * data.costs.bytes_per_cell),
          `2 tables × ${whole(words)} × ${whole(dim)} × 4 bytes`,
        ),
      ),
    ];
  },
};

const KERAS = (words, dim) => `model = keras.Sequential([
    keras.layers.Embedding(${words}, ${dim}),  # E
    keras.layers.Dense(${words}, use_bias=False, activation="softmax"),  # E′
])
model.compile("adam", "sparse_categorical_crossentropy")
model.fit(numpy.array(centres), numpy.array(contexts))`;

const PYTORCH = (words, dim) => `model = torch.nn.Sequential(
    torch.nn.Embedding(${words}, ${dim}),  # E
    torch.nn.Linear(${dim}, ${words}, bias=False),  # E′
)
scores = model(torch.tensor(centres))
loss = torch.nn.functional.cross_entropy(scores, torch.tensor(contexts))
loss.backward()`;

export const code = {
  draw({
    numbers: {
      words,
      ids,
      counts: { pairs },
      network: { inputs },
    },
  }) {
    const tones = { "# E": "toned blue", "# E′": "toned violet" };
    const block = (title, source) =>
      h(
        "div",
        h("h2", title),
        h(
          "pre",
          { tabindex: 0 },
          source.split(/(# E′?)/).map((part) => h("span", { class: tones[part] }, part)),
        ),
      );
    const list = (side) => `[${pairs.map((pair) => ids[pair[side]]).join(", ")}]`;
    return [
      block(
        "The pairs, as lists of word numbers",
        `centres  = ${list("centre")}\ncontexts = ${list("context")}`,
      ),
      block("Keras", KERAS(words.length, inputs[0].length)),
      block("PyTorch", PYTORCH(words.length, inputs[0].length)),
    ];
  },
};
