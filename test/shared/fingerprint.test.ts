import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { extname, join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../../src/base/files.js";
import { fingerprintOf } from "../../src/tagger/decode/fingerprint/fingerprint.js";
import { scratchFile, scratchFolder } from "../support/files.js";
import {
  ADD,
  afterEdit,
  boxOf,
  costOf,
  damagedCopies,
  ENLARGE,
  FINGERPRINT,
  fingerprintOfBytes,
  STRIP,
  TURN,
} from "../support/fingerprints.js";

const pathOf = (file) => packagePath(`../shared/data/formats/${file}`);
const files = readFileSync(pathOf("INDEX.tsv"), "utf8")
  .match(/^[^\t\n]+/gm)
  .slice(1)
  .filter((file) => !file.endsWith(".xmp"));

/** ExifTool goes by a file's extension, and will not write the pruned CR3 until it has its data box again. */
function copyOf(file) {
  const bytes = readFileSync(pathOf(file));
  const restored = file.endsWith(".CR3") ? [boxOf("mdat", Buffer.alloc(30_000_000, "sensor"))] : [];
  return scratchFile(`copy${file.includes("is-a-jpeg") ? ".jpg" : extname(file)}`, Buffer.concat([bytes, ...restored]));
}

const UNWRITABLE = /\.(bmp|KDC)$/;
/** These have an orientation of their own, which overrules Exif's, or have no Exif. */
const DEAF_TO_EXIF = /(\.jxl|\.gif|200MP\.heic|iphone_15_pro\.heic)$/;

test.each(files.filter((file) => !UNWRITABLE.test(file)))(
  "%s: only a turn changes it, of ExifTool's edits",
  async (file) => {
    const path = copyOf(file);
    const original = await fingerprintOf(path);
    // ExifTool will not strip a JPEG that has no end marker.
    const edits = file.startsWith("damaged") ? [ADD, ENLARGE] : [ADD, ENLARGE, STRIP];
    for (const edit of edits) expect(await afterEdit(path, edit)).toBe(original);
    if (!file.endsWith(".gif")) expect((await afterEdit(path, TURN)) === original).toBe(DEAF_TO_EXIF.test(file));
  },
);

test.each(files.filter((file) => /\.(jpg|png|webp|tiff?|dng|KDC)$/.test(file)))(
  "%s: exiv2 does not change it",
  async (file) => {
    const path = copyOf(file);
    const edits = ["set Xmp.dc.subject dog", "set Exif.Image.Artist me", "set Iptc.Application2.Keywords dog"];
    execFileSync("exiv2", ["-q", ...edits.flatMap((edit) => ["-M", edit]), path]);
    expect(readFileSync(path).equals(readFileSync(pathOf(file)))).toBe(false);
    expect(await fingerprintOf(path)).toBe(await fingerprintOf(pathOf(file)));
  },
);

test("all differ, and none is read at length", async () => {
  const prints = new Set();
  for (const file of files) {
    prints.add(await fingerprintOf(pathOf(file)));
    expect((await costOf(pathOf(file))).bytes, file).toBeLessThan(300_000);
  }
  expect(prints.size).toBe(files.length);
});

test("these never change", async () => {
  const pinned = files.filter((file) => /(iphone_7|ultra-hdr|sample\.png|\.webp|\.gif|\.dng|\.raf)/.test(file));
  const prints = await Promise.all(pinned.map(async (file) => `${file} ${await fingerprintOf(pathOf(file))}`));
  expect(prints).toMatchInlineSnapshot(`
    [
      "jpeg/ultra-hdr.jpg 1:b6e96d4feef9c25b4dd02dad497812b5",
      "other/sample.png 1:da6d881bd2f0cc6927a8ac6b296a982e",
      "other/Alpha Lossy (1).webp 1:09396965615dffa8fe28549aa0fcba6e",
      "other/bee_animated.gif 1:58a9200fef437520346cf98143d7cd0a",
      "heif/iphone_7.heic 1:c944bf0b5168654eb2ff8e71dfb17063",
      "raw/canon_eos_6d.dng 1:43f5422e30bfa4a9c79a75c4b37ca388",
      "raw/FujiFilm.raf 1:bd7a39720e385359417a8992aa7645d9",
    ]
  `);
});

test("a gain map and a film after a JPEG do not count", async () => {
  const path = copyOf("jpeg/ultra-hdr.jpg");
  const original = await fingerprintOf(path);
  const film = readFileSync(pathOf("heif/iphone_7.heic"));
  expect(await fingerprintOfBytes(Buffer.concat([readFileSync(path), film]))).toBe(original);
  expect(await afterEdit(path, ["-trailer:all="])).toBe(original);
});

test.each([
  ["a.mp4", []],
  ["a.mov", ["-movflags", "faststart"]],
])("%s: a film's keywords do not count; its frames and its rotation do", async (name, flags) => {
  const [path, other] = ["testsrc", "testsrc2"].map((source) => {
    const film = join(scratchFolder(), name);
    execFileSync("ffmpeg", [
      "-v",
      "error",
      "-f",
      "lavfi",
      "-i",
      `${source}=d=2`,
      "-c:v",
      "mpeg4",
      "-q:v",
      "1",
      ...flags,
      film,
    ]);
    return film;
  });
  const original = await fingerprintOf(path);
  expect(await fingerprintOf(other)).not.toBe(original);
  for (const edit of [ADD, ENLARGE, ["-Keys:Title=a", "-CreateDate=2020:01:01 00:00:00"], ["-all="]]) {
    expect(await afterEdit(path, edit)).toBe(original);
  }
  expect(await afterEdit(path, ["-Rotation=90"])).not.toBe(original);
  expect(await afterEdit(path, ["-Rotation=0"])).toBe(original);
});

test("every file has a fingerprint however it is damaged", async () => {
  const path = scratchFile("damaged", "");
  for (const [seed, file] of files.entries()) {
    for (const bytes of damagedCopies(readFileSync(pathOf(file)), seed, 9)) {
      writeFileSync(path, bytes);
      expect(await fingerprintOf(path), file).toMatch(FINGERPRINT);
    }
  }
});
