// The address, which holds a page's state after its `#`.

export const fromLink = (href = location.hash) => Object.fromEntries(new URLSearchParams(href.slice(1)));
export const link = (parameters) => `#${new URLSearchParams(parameters)}`;

// Browsers allow a page some ten changes of address a second, and a drag makes many more.
const PAUSE = 150; // ms
const OURS = "written by the page";
let follow = () => {};
let waiting = null;
let timer;

/**
 * Calls `listener` at once, and whenever the reader goes to an address, even to the present one.
 * It gets the parameters, and whether they came by the browser's Back or Forward.
 */
export function followAddress(listener) {
  follow = listener;
  addEventListener("popstate", ({ state }) => {
    waiting = null;
    follow(fromLink(), state === OURS);
  });
  addEventListener("click", (event) => {
    const href = event.target.closest('a[href^="#"]')?.getAttribute("href");
    if (!href || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    visit(href);
  });
  return follow(fromLink(), false);
}

/** Goes to an address, as a link does. */
export function visit(href) {
  write();
  if (sorted(href) !== sorted(location.hash)) change("pushState", href);
  follow(fromLink(href), false);
}

/** Makes the address say what the page shows, with no new entry in the history. */
export function record(parameters, { dragging = false } = {}) {
  waiting = link(parameters);
  clearTimeout(timer);
  if (dragging) timer = setTimeout(write, PAUSE);
  else write();
}

function write() {
  if (waiting && (waiting !== location.hash || history.state !== OURS)) change("replaceState", waiting);
  waiting = null;
}

/** The page goes on when the browser has had too many changes. A later one brings the address up to date. */
function change(method, href) {
  try {
    history[method](OURS, "", href);
  } catch (error) {
    if (error.name !== "SecurityError") throw error;
  }
}

const sorted = (href) => href.slice(1).split("&").sort().join("&");
