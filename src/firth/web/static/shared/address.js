// The address, which holds a page's state after its `#`.

export const fromLink = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
export const link = (parameters) => `#${new URLSearchParams(parameters)}`;

// Browsers allow a page some ten changes of address a second, and a drag makes many more.
const PAUSE = 150; // ms
const OURS = "written by the page";
let follow = () => {};
let waiting = null;
let timer;

/**
 * Calls `listener` at once, and whenever the reader goes to an address, even to the present one.
 * Its argument is true if they came by the browser's Back or Forward.
 */
export function followAddress(listener) {
  follow = listener;
  addEventListener("popstate", ({ state }) => {
    waiting = null;
    follow(state === OURS);
  });
  addEventListener("click", (event) => {
    const href = event.target.closest('a[href^="#"]')?.getAttribute("href");
    if (!href || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    visit(href);
  });
  return follow(false);
}

/** Goes to an address, as a link does. */
export function visit(href) {
  write();
  if (sorted(href) !== sorted(location.hash)) history.pushState(OURS, "", href);
  follow(false);
}

/** Makes the address say what the page shows, with no new entry in the history. */
export function record(parameters, { dragging = false } = {}) {
  waiting = link(parameters);
  clearTimeout(timer);
  if (dragging) timer = setTimeout(write, PAUSE);
  else write();
}

function write() {
  if (waiting && (waiting !== location.hash || history.state !== OURS))
    history.replaceState(OURS, "", waiting);
  waiting = null;
}

const sorted = (href) => href.slice(1).split("&").sort().join("&");
