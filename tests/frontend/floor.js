// Fails if the browser code uses a built-in that the oldest supported browsers lack. The type checker says which
// built-in each name refers to, and MDN's data says when each browser got it. Biome checks the style sheets.

import { readFileSync } from "node:fs";
import { relative, resolve } from "node:path";
import compatibility from "@mdn/browser-compat-data" with { type: "json" };
import { isIdentifier } from "typescript/ast/is";
import { API } from "typescript/sync";

const ROOT = resolve(import.meta.dirname, "../..");
// The manual is the one place that states the floor.
const manual = readFileSync(`${ROOT}/docs/annotating.md`, "utf8").replaceAll("\n", " ");
const [, chrome, firefox, safari] = manual.match(/Chrome or Edge (\d+), Firefox (\d+),? (?:or )?Safari ([\d.]*\d)/);
const FLOOR = { chrome, chrome_android: chrome, firefox, firefox_android: firefox, safari, safari_ios: safari };
// The code works without these.
const OPTIONAL = new Set(["MouseEvent.movementX", "MouseEvent.movementY"]);

const { api, javascript } = compatibility;
// MDN lists the members of a mixin, such as ParentNode, under the interfaces that include it.
const MIXED_INTO = [api.Element, api.HTMLElement, api.Document, api.Window];

function feature(owner, name) {
  if (!owner) return javascript.builtins[name] ?? api[name] ?? api.Window[name];
  const plain = owner.replace(/^Readonly|Constructor$/g, "");
  const listed = javascript.builtins[plain] ?? javascript.builtins.Intl[plain] ?? api[plain];
  const members = listed ? [listed] : MIXED_INTO;
  return members.map((one) => one[name] ?? one[`${name}_static`] ?? one[`${name.slice(2)}_event`]).find(Boolean);
}

function lacking({ support }) {
  const has = (version) => (entry) =>
    entry.version_added &&
    !(entry.flags || entry.prefix || entry.alternative_name) &&
    entry.version_added.replace("≤", "").localeCompare(version, "en", { numeric: true }) <= 0;
  return Object.entries(FLOOR).filter(([browser, version]) => ![support[browser]].flat().some(has(version)));
}

function identifiers(node, found = []) {
  if (isIdentifier(node)) found.push(node);
  node.forEachChild((child) => void identifiers(child, found));
  return found;
}

const typescript = new API({ cwd: import.meta.dirname });
const [{ program, checker }] = typescript.createSnapshot({ openProjects: ["tsconfig.json"] }).getProjects();
const isBuiltIn = (symbol) => symbol?.declarations.some(({ path }) => /\/lib\.[\w.]+\.d\.ts$/.test(path));
const problems = new Set();
const checked = new Set();
for (const file of program.getSourceFileNames().filter((name) => name.endsWith(".js"))) {
  const nodes = identifiers(program.getSourceFile(file));
  for (const [index, symbol] of checker.getSymbolAtLocation(nodes).entries()) {
    if (!isBuiltIn(symbol)) continue;
    // A static member, as in URL.parse, is declared in a type with no name.
    const declaredIn = symbol.getParent()?.name;
    const owner = declaredIn === "__type" ? nodes[index].parent.expression?.text : declaredIn;
    const [name, found] = [owner ? `${owner}.${symbol.name}` : symbol.name, feature(owner, symbol.name)?.__compat];
    if (!found || OPTIONAL.has(name)) continue;
    checked.add(name);
    for (const browser of lacking(found)) problems.add(`${relative(ROOT, file)}: ${browser.join(" ")} has no ${name}.`);
  }
}
typescript.close();

if (!checked.size) problems.add("No built-in was recognised, so this check no longer works.");
console.log(
  problems.size ? [...problems].join("\n") : `The oldest supported browsers have all ${checked.size} built-ins used.`,
);
process.exitCode = problems.size ? 1 : 0;
