import { dirname, isAbsolute, resolve, sep } from "node:path";
import type { Catalogue } from "../catalogue/catalogue.js";
import type { Source } from "../catalogue/sources.js";
import { quoted } from "../core/quote.js";
import { excluder } from "../image/find.js";
import { isWithin } from "../keywords/settings.js";
import type { Context } from "./context.js";
import type { FolderMove } from "./folder-moves.js";
import { canonical, type FolderState, identityOf, type Place, statOf } from "./folders.js";
import type { Scan } from "./scan.js";
import type { IndexOptions } from "./types.js";

type Asked = Pick<IndexOptions, "exclude" | "include" | "defaults"> & { dryRun?: boolean };

/** A source is known by its real path, and a whole path may be given through a link to it. */
export async function withRealPaths(globs: readonly string[]): Promise<string[]> {
  return [...new Set([...globs, ...(await Promise.all(globs.filter(isAbsolute).map(canonical)))])];
}

/** Tells whether the catalogue's folders leave out a photo, or a folder between it and those that were `named`. */
export async function catalogueExcluder(
  catalogue: Catalogue,
): Promise<(photo: string, named: readonly string[]) => boolean> {
  const sources = catalogue.sources.list<FolderState>("folder");
  const tests = await Promise.all(
    sources.map(async ({ location, state }) => {
      const matches = excluder(await withRealPaths(state.exclude ?? []));
      return (path: string) => path !== location && isWithin(path, location) && matches(path);
    }),
  );
  const identities = new Set(sources.flatMap(({ state }) => Object.keys(state.excluded ?? {})));
  const isExcluded = (path: string, named: readonly string[]): boolean =>
    !named.includes(path) &&
    path !== dirname(path) &&
    (tests.some((test) => test(path)) ||
      (identities.size > 0 && identities.has(identityOf(statOf(path)))) ||
      isExcluded(dirname(path), named));
  return isExcluded;
}

/** A glob for one path. Escapes would be taken for separators on Windows, so ? stands for what is special. */
const globOf = (path: string) => path.replaceAll(sep, "/").replace(/[*?{}\\]/g, "?");
const plain = (glob: string) =>
  glob
    .replaceAll(sep, "/")
    .replace(/^\.\/|\/$/g, "")
    .normalize()
    .toLowerCase();

/** What one run leaves out. Exclusions add up until they are taken back, and a dry run's are for itself alone. */
export class Exclusions {
  private constructor(
    private readonly context: Context,
    private readonly places: readonly Place[],
    private readonly asked: Asked,
    /** Each `include`, as it was typed and as a whole path. */
    private readonly included: string[][],
  ) {}

  /** What is asked is saved at once, so that it holds even if the run gets no further. */
  static async open(context: Context, places: readonly Place[], asked: Asked): Promise<Exclusions> {
    const spellings = async (glob: string) => [glob, globOf(await canonical(resolve(glob)))].map(plain);
    const exclusions = new Exclusions(context, places, asked, await Promise.all((asked.include ?? []).map(spellings)));
    const known = places.flatMap(({ source }) => source.state.exclude ?? []);
    for (const [at, glob] of (asked.include ?? []).entries())
      if (!known.some((each) => exclusions.#isIncluded(each, at)))
        context.notice(`${glob} was not excluded. fewtags status lists what is.`);
    for (const { source } of places) await exclusions.#add(source, []);
    return exclusions;
  }

  /** A dry run with exclusions of its own must not forget the photos that only those leave out. */
  get isTrial(): boolean {
    const { dryRun, exclude, include, defaults } = this.asked;
    return Boolean(dryRun && (exclude || include || defaults));
  }

  async applied({ source, prefix }: Place): Promise<Place> {
    return { source: { ...source, state: await this.#asAsked(source.state) }, prefix };
  }

  /** Gives moved folders the exclusions that they had, and tells whether any is new. */
  async followMoves(moves: readonly FolderMove[]): Promise<boolean> {
    let isChanged = false;
    for (const { source: old, from, to } of moves) {
      const globs = await withRealPaths(old.state.exclude ?? []);
      for (const source of this.#sourcesAround(to)) {
        const anywhere = source.id === old.id ? [] : globs.filter((glob) => !isAbsolute(glob));
        const anchor = isWithin(source.location, to) ? "" : `${globOf(to)}/**/`;
        const moved = [...anywhere.map((glob) => anchor + glob), ...globs.flatMap((glob) => rebased(glob, from, to))];
        if (await this.#add(source, moved)) isChanged = true;
      }
    }
    return isChanged;
  }

  /** Leaves out, under their new names, the excluded folders that some scans walked into. */
  async followRenames(scans: readonly Scan[]): Promise<boolean> {
    const inRun = await Promise.all(this.places.map(async (place) => (await this.applied(place)).source));
    const others = this.context.catalogue.sources
      .list<FolderState>("folder")
      .filter(({ id }) => inRun.every((each) => each.id !== id));
    const excluded = new Map([...inRun, ...others].flatMap(({ state }) => Object.entries(state.excluded ?? {})));
    let isChanged = false;
    for (const [at, { entered }] of scans.entries()) {
      const { source } = this.places[at];
      for (const [identity, was] of excluded) {
        const now = entered.get(identity);
        // A glob cannot leave out the source itself, only all that is in it.
        const glob = now && (now.length > source.location.length ? globOf(now) : `${globOf(source.location)}/*`);
        if (!glob || !(await this.#add(source, [glob]))) continue;
        this.context.notice(
          `${now} stays out, since you excluded it as ${was}. To take it in, add --include ${quoted(glob)}`,
        );
        isChanged = true;
      }
    }
    return isChanged;
  }

  #sourcesAround(path: string): Source<FolderState>[] {
    const sources = new Set(this.places.map(({ source }) => source));
    return [...sources].filter(({ location }) => isWithin(path, location) || isWithin(location, path));
  }

  /** Saves a source's exclusions with some more, and tells whether this run has gained any. */
  async #add(source: Source<FolderState>, globs: readonly string[]): Promise<boolean> {
    const before = await this.#asAsked(source.state);
    source.state.exclude = [...new Set([...(source.state.exclude ?? []), ...globs])];
    const after = await this.#asAsked(source.state);
    if (!this.asked.dryRun) source.state = after;
    this.context.catalogue.sources.saveState(source);
    return after.exclude.length > before.exclude.length;
  }

  async #asAsked(state: Partial<FolderState>) {
    const { exclude: added = [], defaults } = this.asked;
    const old = state.exclude ?? [];
    const kept = defaults ? [] : old.filter((glob) => !this.included.some((_, at) => this.#isIncluded(glob, at)));
    const exclude = [...new Set([...kept, ...added])];
    if (old.every((glob) => exclude.includes(glob))) return { ...state, exclude };
    const isExcluded = excluder(await withRealPaths(exclude));
    const excluded = Object.entries(state.excluded ?? {}).filter(([, path]) => isExcluded(path));
    return { ...state, exclude, excluded: Object.fromEntries(excluded) };
  }

  #isIncluded(glob: string, at: number): boolean {
    const [typed, whole] = this.included[at];
    return [typed, whole].includes(plain(glob)) || plain(glob).endsWith(`/**/${typed}`);
  }
}

/** A glob that names a moved folder on its way, such as `2019/scans`, from the folder's new place on. */
function rebased(glob: string, from: string, to: string): string[] {
  const steps = glob.replaceAll(sep, "/").replace(/\/$/, "").split("/");
  return steps.slice(1).flatMap((_, at) => {
    const start = steps.slice(0, at + 1).join("/");
    const namesIt = /[^*/.]/.test(start) && excluder([start])(from);
    return namesIt ? `${globOf(to)}/${steps.slice(at + 1).join("/")}` : [];
  });
}
