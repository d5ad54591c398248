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
  ["vocabulary"],
  ["mil", "dpp"],
  ["tagger", "draw"],
  ["train"],
  ["evaluate"],
  ["catalogue"],
  ["search", "keywords"],
  ["library"],
  ["queue", "immich"],
  ["server"],
  ["cli"],
];
/** Files directly in src are the package's entries, which come last. */
const ENTRIES = ".";
const RELATIVE_IMPORT = /\b(?:from|import)\s*\(?\s*"(\.\.?\/[^"]*)"/g;

const root = process.argv[2] ?? fileURLToPath(new URL("../src", import.meta.url));
const folderOf = (path) => (path.includes(sep) ? path.split(sep)[0] : ENTRIES);
const lineOf = (folder) => [...LAYERS, [ENTRIES]].findIndex((line) => line.includes(folder));

function faultsIn(file) {
  const own = folderOf(file);
  if (lineOf(own) < 0) return [`${own} is not among the layers of scripts/check-imports.js`];
  return [...readFileSync(join(root, file), "utf8").matchAll(RELATIVE_IMPORT)].flatMap(([, specifier]) => {
    const other = folderOf(join(dirname(file), specifier));
    const isAllowed = other === own || (lineOf(other) >= 0 && lineOf(other) < lineOf(own));
    return isAllowed ? [] : [`${own} may not import ${specifier}, which is not on an earlier layer`];
  });
}

for (const file of readdirSync(root, { recursive: true }).filter((name) => /(?<!\.test)\.ts$/.test(name))) {
  for (const fault of faultsIn(file)) {
    console.error(`${file}: ${fault}`);
    process.exitCode = 1;
  }
}
