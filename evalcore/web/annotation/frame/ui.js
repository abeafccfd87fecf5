// @ts-check
// The shared pieces that a protocol's form receives as `ui`.

export { compared } from "./comparing.js";
export { digit, el, fill, isBlank, isEnter, set, withControl } from "./dom.js";
export { Marking, markingKeys } from "./marking.js";
export { card, inputs, judged, outputLabel, passage } from "./passage.js";
export { typeLabel } from "./picker.js";
export { scale, scaleKeys } from "./scale.js";
export { steps } from "./steps.js";
export { textBox } from "./textbox.js";
