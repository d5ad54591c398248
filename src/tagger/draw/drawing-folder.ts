import { access, constants, mkdir } from "node:fs/promises";
import { basename, isAbsolute, join, parse, relative, sep } from "node:path";
import { FewtagsError, messageOf } from "../../base/errors.js";
import type { Tag } from "../../base/records.js";
import { drawTags } from "./boxes.js";
import { isReplaceable, savePicture } from "./compose.js";

/** Saves drawings as JPEGs, named and nested as their photos are below the paths that were given. */
export class DrawingFolder {
  readonly #used = new Set<string>();

  private constructor(
    private readonly folder: string,
    private readonly roots: readonly string[],
  ) {}

  static async open(folder: string, roots: readonly string[] = []): Promise<DrawingFolder> {
    try {
      await mkdir(folder, { recursive: true });
      await access(folder, constants.W_OK);
    } catch (cause) {
      throw new FewtagsError("FILE_UNWRITABLE", `cannot write in ${folder}: ${messageOf(cause)}`, { cause });
    }
    return new DrawingFolder(folder, roots);
  }

  async save(photo: string, tags: readonly Tag[]): Promise<void> {
    const isBelow = (path: string) => path !== "" && path.split(sep)[0] !== ".." && !isAbsolute(path);
    const { dir, name } = parse(this.roots.map((root) => relative(root, photo)).find(isBelow) ?? basename(photo));
    await this.saveAs(join(dir, name), await drawTags(photo, tags));
  }

  /** Returns the path. A name that this run has used, or that belongs to a file we did not draw, gets a number. */
  async saveAs(name: string, picture: Uint8Array): Promise<string> {
    for (let copy = 1; ; copy++) {
      const path = join(this.folder, `${name}${copy > 1 ? `-${copy}` : ""}.jpg`);
      if (this.#used.has(path.toLowerCase()) || !(await isReplaceable(path))) continue;
      this.#used.add(path.toLowerCase());
      await savePicture(path, picture);
      return path;
    }
  }
}
