// Returns a function that draws a whole number below its argument, in the same order for the same seed.
export function seeded(seed) {
  let state = seed;
  return (below) => {
    state = (state * 48271) % 2147483647;
    return state % below;
  };
}
