// Builds elements. A string is always text, never markup.

const present = (value) => value !== null && value !== undefined && value !== false;

export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  if (tag === "button") element.type = "button";
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("aria-") && typeof value === "boolean") element.setAttribute(name, value);
    else if (present(value)) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(present));
  return element;
}

let made = 0;
export const newId = () => `evalcore-${(made += 1)}`;

export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

// +1 for the arrow key that points along the reading direction, -1 for the one against it, else 0.
export function arrowStep(event, element) {
  const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key] ?? 0;
  return getComputedStyle(element).direction === "rtl" ? -step : step;
}

export const isEnter = (event) => event.key === "Enter" && !event.isComposing && !event.repeat;
export const withControl = (event) => event.ctrlKey || event.metaKey;

// The letter pressed with Ctrl or Cmd. On an Arabic or Russian keyboard it is known by its place.
export function commandLetter(event) {
  if (!withControl(event) || event.shiftKey || event.altKey) return null;
  return /^[a-z]$/.test(event.key) ? event.key : event.code.match(/^Key(.)$/)?.[1].toLowerCase();
}
