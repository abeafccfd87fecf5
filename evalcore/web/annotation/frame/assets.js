// Loads styles and a protocol's form. Addresses are relative to the page, so they work under a sub-path.

import { el } from "./dom.js";

const address = (data, name) => new URL(data.base + name, location.href).href;

export function loadStyles(parent, data, folder) {
  const sheets = data.files.filter((name) => name.startsWith(`${folder}/`) && name.endsWith(".css"));
  const load = (name) =>
    new Promise((onload, onerror) => {
      parent.append(el("link", { rel: "stylesheet", href: address(data, name), onload, onerror }));
    });
  return Promise.all(sheets.map(load));
}

export async function loadForm(parent, data, protocol) {
  const [module] = await Promise.all([
    import(address(data, `${protocol}/form.js`)),
    loadStyles(parent, data, protocol),
  ]);
  return module.default;
}
