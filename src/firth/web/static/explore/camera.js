// Pan and zoom, by pointer, wheel, two fingers or keys.

const KEYS = {
  ArrowLeft: (camera) => camera.pan(60, 0),
  ArrowRight: (camera) => camera.pan(-60, 0),
  ArrowUp: (camera) => camera.pan(0, 60),
  ArrowDown: (camera) => camera.pan(0, -60),
  "+": (camera) => camera.zoom(1.4),
  "=": (camera) => camera.zoom(1.4),
  "-": (camera) => camera.zoom(1 / 1.4),
  0: (camera) => camera.reset(),
};
const DRAG = 4; // pixels that a pointer may stray and still click
const SCALES = [0.5, 60];

/** A camera's parameters. `x` and `y` are shares of the picture's size, so a link suits any screen. */
export const UNMOVED = { zoom: "1", x: "0", y: "0" };

const clamped = (scale) => Math.min(Math.max(scale, SCALES[0]), SCALES[1]);
const short = (value) => String(+value.toFixed(5));

/** It reads its place from `parameters`, and moves by `adjust`. */
export class Camera {
  #pointers = new Map();
  #parameters;
  #adjust;
  #size;

  constructor(parameters, adjust) {
    this.#parameters = parameters;
    this.#adjust = adjust;
  }

  /** The function from a point of the unmoved picture to where it now lies. */
  lens(width, height) {
    this.#size = { width, height };
    const { scale, x, y } = this.#place();
    return (point) => ({
      x: width / 2 + (point.x - width / 2) * scale + x,
      y: height / 2 + (point.y - height / 2) * scale + y,
    });
  }

  reset() {
    this.#adjust(UNMOVED);
  }

  pan(across, down) {
    const { scale, x, y } = this.#place();
    this.#moveTo(scale, x + across, y + down);
  }

  zoom(factor, about = { x: 0, y: 0 }) {
    const { scale, x, y } = this.#place();
    const ratio = clamped(scale * factor) / scale;
    this.#moveTo(scale * ratio, about.x + (x - about.x) * ratio, about.y + (y - about.y) * ratio);
  }

  /** In pixels from the middle. */
  #place() {
    const { zoom, x, y } = this.#parameters;
    return { scale: clamped(+zoom || 1), x: (+x || 0) * this.#size.width, y: (+y || 0) * this.#size.height };
  }

  #moveTo(scale, x, y) {
    this.#adjust({ zoom: short(scale), x: short(x / this.#size.width), y: short(y / this.#size.height) });
  }

  /** The handlers for the element that shows the picture. */
  events = {
    onwheel: (event) => {
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.002)), fromMiddle(event));
    },
    onpointerdown: (event) => void this.#pointers.set(event.pointerId, fromMiddle(event)),
    onpointermove: (event) => this.#move(event),
    onpointerup: (event) => void this.#pointers.delete(event.pointerId),
    onpointerleave: (event) => void this.#pointers.delete(event.pointerId),
    ondragstart: (event) => event.preventDefault(),
    onkeydown: (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey || !KEYS[event.key]) return;
      event.preventDefault();
      event.currentTarget.focus(); // a label that has the focus may move out of sight
      KEYS[event.key](this);
    },
  };

  #move(event) {
    const { pointerId: id, currentTarget: element } = event;
    const [from, to] = [this.#pointers.get(id), fromMiddle(event)];
    if (!from || (!element.hasPointerCapture(id) && distance(from, to) < DRAG)) return;
    element.setPointerCapture(id);
    const other = [...this.#pointers].find(([key]) => key !== id)?.[1];
    this.#pointers.set(id, to);
    if (other) this.zoom(distance(to, other) / (distance(from, other) || 1), other);
    else this.pan(to.x - from.x, to.y - from.y);
  }
}

const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

function fromMiddle({ clientX, clientY, currentTarget }) {
  const { left, top, width, height } = currentTarget.getBoundingClientRect();
  return { x: clientX - left - width / 2, y: clientY - top - height / 2 };
}
