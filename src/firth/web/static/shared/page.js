// What a page gets from outside: its data, its server's answers, and the reader's theme.

export const data = JSON.parse(document.querySelector('script[type="application/json"]').textContent);

/** The server's answer. If it has none, this throws an Error with any details that it gave. */
export async function ask(question, parameters) {
  const response = await fetch(`api/${question}?${new URLSearchParams(parameters)}`).catch(() => {
    throw new Error("the server does not answer; is it still running?");
  });
  const answer = await response.json().catch(() => ({ error: "the server failed; its terminal says why" }));
  if (answer.error) throw Object.assign(new Error(answer.error), answer);
  return answer;
}

const { style } = document.documentElement;

/** A browser may refuse its storage, and the theme then lasts only until a reload. */
function stored(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

style.colorScheme = stored((storage) => storage.getItem("firth-theme")) ?? "";
document.querySelector("#theme").onclick = () => {
  const dark = style.colorScheme
    ? style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
  stored((storage) => storage.setItem("firth-theme", style.colorScheme));
};
