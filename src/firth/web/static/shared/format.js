// Numbers as text.

/** With a true minus sign, and none on a number that rounds to zero. A half rounds up, as it does by hand. */
export const fixed = (value, digits = 2) =>
  (value * (1 + 1e-12))
    .toFixed(digits)
    .replace(/^-(?=[0.]*$)/, "")
    .replace("-", "−");

export const whole = (value) => value.toLocaleString("en");

export const plural = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

export function size(bytes) {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 5);
  return `${(bytes / 1000 ** power).toFixed(Math.min(power, 1))} ${["bytes", "kB", "MB", "GB", "TB", "PB"][power]}`;
}

export const sentenceCase = (text) => text[0].toUpperCase() + text.slice(1);
