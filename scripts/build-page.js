// Bundles src/page into dist/page, which `fewtags serve` serves.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const licence = readFileSync(new URL("LICENSE", import.meta.resolve("preact/package.json")), "utf8");

await build({
  absWorkingDir: fileURLToPath(new URL("..", import.meta.url)),
  entryPoints: [
    { in: "src/page/main.tsx", out: "page" },
    { in: "src/page/styles/page.css", out: "page" },
    { in: "src/page/index.html", out: "index" },
    { in: "src/page/icon.svg", out: "icon" },
  ],
  loader: { ".html": "copy", ".svg": "copy" },
  outdir: "dist/page",
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome123", "firefox120", "safari17.5"],
  banner: { js: `/*! This file includes Preact.\n\n${licence}*/` },
  logLevel: "warning",
});
