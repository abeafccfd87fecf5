// @ts-check
// Runs the browser code from the one file that assets.py makes of it. Each script stays an ES module of its own.

const IMPORTED = /^((?:import|export)\b[^;"]*)"(\.\.?\/[^"]+)"/gm;

/** @param {{scripts: Record<string, string>, styles: string}} contents */
export function starter({ scripts, styles }) {
  /** @type {Record<string, string>} */
  const addresses = {};

  /**
   * An address for a script, whose own imports have been pointed at such addresses too.
   * @param {string} name
   * @returns {string}
   */
  function link(name) {
    if (addresses[name]) return addresses[name];
    // A script is known by its folder and its file.
    const resolve = (/** @type {string} */ path) =>
      new URL(path, `http://scripts/${name}`).pathname.split("/").slice(-2).join("/");
    const code = scripts[name].replace(IMPORTED, (_, statement, path) => `${statement}"${link(resolve(path))}"`);
    const file = new Blob([`${code}\n//# sourceURL=${name}`], { type: "text/javascript" });
    addresses[name] = URL.createObjectURL(file);
    return addresses[name];
  }

  /**
   * @param {string} entry A script whose default export takes these same `parent` and `data`, the form and the styles.
   * @param {Element | ShadowRoot} parent
   * @param {{protocol: string}} data
   */
  return async function start(entry, parent, data) {
    const [main, form] = await Promise.all([import(link(entry)), import(link(`${data.protocol}/form.js`))]);
    await main.default(parent, data, form.default, styles);
  };
}
