import { FewtagsError } from "../core/errors.js";
import { keyOf } from "../vocabulary/words.js";
import type { Api, ImmichTag } from "./api.js";

/** The account's tags. */
export class TagTree {
  readonly #ids = new Map<string, string>();
  readonly #spellings = new Map<string, string>();

  private constructor(private readonly api: Api) {}

  static async read(api: Api): Promise<TagTree> {
    const tree = new TagTree(api);
    await tree.refresh();
    return tree;
  }

  async refresh(): Promise<void> {
    const tags = await this.api.tags();
    this.#ids.clear();
    this.#spellings.clear();
    this.#add(tags);
  }

  values(): string[] {
    return [...this.#ids.keys()];
  }

  idOf(value: string): string | undefined {
    return this.#ids.get(value);
  }

  /** A path as the account spells it, so that `Animal/Dog` gets no twin. */
  spell(path: readonly string[]): string[] {
    return path.reduce<string[]>((above, level) => {
      const value = [...above, level].join("/");
      return (this.#ids.has(value) ? value : this.#spellings.get(keyOf(value)))?.split("/") ?? [...above, level];
    }, []);
  }

  /** Makes those that the account lacks, with their parents. */
  async create(values: readonly string[]): Promise<void> {
    const lacking = values.filter((value) => !this.#ids.has(value));
    if (lacking.length > 0) this.#add(await this.api.createTags(lacking));
  }

  async require(value: string): Promise<string> {
    await this.create([value]);
    const id = this.#ids.get(value);
    if (id) return id;
    throw new FewtagsError("IMMICH_REFUSED", `Immich did not make the tag "${value}"`);
  }

  #add(tags: readonly ImmichTag[]): void {
    for (const { id, value } of tags) {
      this.#ids.set(value, id);
      if (!this.#spellings.has(keyOf(value))) this.#spellings.set(keyOf(value), value);
    }
  }
}
