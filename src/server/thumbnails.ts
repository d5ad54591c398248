import { readdir, readFile, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { digestOf } from "../core/digest.js";
import { writeWhole } from "../core/files.js";

/** In each of 256 folders, which makes about 100,000. */
const IN_A_FOLDER = 400;

/** Thumbnails on disk, by their pictures' fingerprints. When it is full, the oldest go. */
export class ThumbnailCache {
  constructor(
    private readonly folder: string,
    private readonly inAFolder = IN_A_FOLDER,
  ) {}

  async get(fingerprint: string): Promise<Uint8Array | undefined> {
    const jpeg = await readFile(this.#pathOf(fingerprint)).catch(() => undefined);
    // A power cut can leave a file empty.
    return jpeg?.length ? jpeg : undefined;
  }

  /** A cache that cannot be written only costs time. */
  async set(fingerprint: string, jpeg: Uint8Array): Promise<void> {
    const path = this.#pathOf(fingerprint);
    await writeWhole(path, jpeg)
      .then(() => this.#prune(dirname(path)))
      .catch(() => {});
  }

  async #prune(folder: string): Promise<void> {
    const paths = (await readdir(folder)).filter((name) => name.endsWith(".jpg")).map((name) => join(folder, name));
    if (paths.length <= this.inAFolder) return;
    const dated = await Promise.all(paths.map(async (path) => ({ path, madeMs: (await stat(path)).mtimeMs })));
    const oldest = dated.sort((a, b) => b.madeMs - a.madeMs).slice(Math.ceil(0.9 * this.inAFolder));
    await Promise.all(oldest.map(({ path }) => rm(path, { force: true })));
  }

  #pathOf(fingerprint: string): string {
    const name = digestOf(fingerprint);
    return join(this.folder, name.slice(0, 2), `${name.slice(2)}.jpg`);
  }
}
