// Fails if a folder of src imports from one that is not on an earlier line. Test files may import anything.
// Usage: node scripts/check-imports.js [folder]
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { fileURLToPath } from "node:url";

const LAYERS = [
  ["core"],
  ["math"],
  ["onnx", "exif", "config"],
  ["image", "metrics"],
  ["model", "datasets"],
  ["vocabulary", "device"],
  ["mil", "dpp"],
  ["tagger", "draw"],
  ["train"],
  ["evaluate"],
  ["catalogue"],
  ["search", "keywords"],
  ["library"],
  ["queue", "immich"],
  ["server"],
  ["cli", "page"],
];
/** Files directly in src are the package's entries, which come last. */
const ENTRIES = ".";
/** It runs in a browser, so from other folders it may import only types. */
const PAGE = "page";
const TYPE_IMPORT = /\b(?:import|export) type\b[^;]*;/g;
const RELATIVE_IMPORT = /\b(?:from|import)\s*\(?\s*"(\.\.?\/[^"]*)"/g;

const root = process.argv[2] ?? fileURLToPath(new URL("../src", import.meta.url));
const folderOf = (path) => (path.includes(sep) ? path.split(sep)[0] : ENTRIES);
const lineOf = (folder) => [...LAYERS, [ENTRIES]].findIndex((line) => line.includes(folder));

function faultsIn(file) {
  const own = folderOf(file);
  if (lineOf(own) < 0) return [`${own} is not among the layers of scripts/check-imports.js`];
  const source = readFileSync(join(root, file), "utf8");
  const foreign = (text) =>
    [...text.matchAll(RELATIVE_IMPORT)]
      .map(([, specifier]) => ({ specifier, other: folderOf(join(dirname(file), specifier)) }))
      .filter(({ other }) => other !== own);
  const later = foreign(source).filter(({ other }) => lineOf(other) < 0 || lineOf(other) >= lineOf(own));
  const values = own === PAGE ? foreign(source.replace(TYPE_IMPORT, "")) : [];
  return [
    ...later.map(({ specifier }) => `${own} may not import ${specifier}, which is not on an earlier layer`),
    ...values.map(({ specifier }) => `${own} may import only types from ${specifier}`),
  ];
}

for (const file of readdirSync(root, { recursive: true }).filter((name) => /(?<!\.test)\.tsx?$/.test(name))) {
  for (const fault of faultsIn(file)) {
    console.error(`${file}: ${fault}`);
    process.exitCode = 1;
  }
}
