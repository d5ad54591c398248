import { existsSync, readdirSync, readFileSync } from "node:fs";
import { posix, sep } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../src/base/files.js";

const FOLDERS = ["bench", "docs", "examples", "scripts", "src", "test", "vocabulary"];
const files = [
  ...readdirSync(packagePath(".")),
  ...FOLDERS.flatMap((folder) =>
    readdirSync(packagePath(folder), { recursive: true }).map((name) => `${folder}/${name.replaceAll(sep, "/")}`),
  ),
];
const pages = files.filter((file) => file.endsWith(".md"));
const read = (file) => readFileSync(packagePath(file), "utf8");
const proseOf = (page) => read(page).replace(/```.*?```/gs, "");
const captured = (text, pattern) => [...text.matchAll(pattern)].map(([, part]) => part);

/** As GitHub makes them from headings. */
const anchorsOf = (page) =>
  captured(proseOf(page), /^#+ (.*)/gm).map((title) =>
    title
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );

function leadsSomewhere(page, link) {
  const [path, anchor] = link.split("#");
  const target = path ? posix.join(page, "..", path) : page;
  return existsSync(packagePath(target)) && (!anchor || anchorsOf(target).includes(anchor));
}

test("every relative link in the Markdown leads to a file, and its anchor to a heading", () => {
  const links = pages.flatMap((page) =>
    captured(proseOf(page), /\]\((?!https?:)([^)\s]+)\)/g).map((link) => [page, link]),
  );
  expect(links.length).toBeGreaterThan(100);
  expect(links.filter(([page, link]) => !leadsSomewhere(page, link))).toEqual([]);
});

test("every docs/ or src/ path that a page or a comment names exists", () => {
  const programs = files.filter((file) => /(\.(tsx?|c?js|py|css|yaml)|^Dockerfile)$/.test(file));
  const commentsOf = (file) => captured(read(file), /(?:^\s*(?:#|\*)|(?:^|\s)(?:\/\/|\/\*)) ?(.*)/gm).join("\n");
  const named = [...pages.map((page) => [page, read(page)]), ...programs.map((file) => [file, commentsOf(file)])];
  const paths = named.flatMap(([file, text]) =>
    captured(text, /(?<![\w/.-])((?:docs|src)\/[\w/.-]*\w)/g).map((path) => [file, path]),
  );
  expect(paths.length).toBeGreaterThan(10);
  expect(paths.filter(([, path]) => !existsSync(packagePath(path)))).toEqual([]);
});
