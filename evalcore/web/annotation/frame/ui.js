// The shared pieces that a protocol's form receives as `ui`.

export { el, fill, isEnter, withControl } from "./dom.js";
export { Marking, markingKeys } from "./marking.js";
export { card, inputs, judged, outputLabel, passage } from "./passage.js";
export { scale, scaleKeys } from "./scale.js";
export { steps } from "./steps.js";
