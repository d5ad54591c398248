import type { Catalogue } from "../../catalogue/catalogue.js";
import type { TagNode } from "../schemas/photos.js";

interface Branch {
  id: string | null;
  /** The rows of the words with this very path. */
  words: number[];
  kinds: Map<string, Branch>;
}

const newBranch = (): Branch => ({ id: null, words: [], kinds: new Map() });

/** How many photos have each tag, counted again when the catalogue has changed. */
export class TagCounts {
  #held?: { revision: string; nodes: TagNode[] };

  constructor(private readonly catalogue: Catalogue) {}

  tree(): TagNode[] {
    const { revision } = this.catalogue.database;
    if (this.#held?.revision !== revision) this.#held = { revision, nodes: this.#count() };
    return this.#held.nodes;
  }

  #count(): TagNode[] {
    const { tags, photos } = this.catalogue;
    const root = newBranch();
    for (const [row, { id, name, parents }] of tags.words()) {
      let branch = root;
      for (const level of [...parents.toReversed(), name]) {
        const kind = branch.kinds.get(level) ?? newBranch();
        branch.kinds.set(level, kind);
        branch = kind;
      }
      branch.id = id;
      branch.words.push(row);
    }
    const copies = photos.copies();
    const countedIn = new Uint32Array(copies.length);
    let round = 0;
    const countOnce = (lists: number[][]) => {
      let count = 0;
      round++;
      for (const list of lists) {
        for (const picture of list) {
          if (picture >= copies.length || countedIn[picture] === round) continue;
          countedIn[picture] = round;
          count += copies[picture];
        }
      }
      return count;
    };

    function kindsOf({ kinds }: Branch, above: string[]): { nodes: TagNode[]; lists: number[][] } {
      const counted = [...kinds].map(([name, branch]) => {
        const path = [...above, name];
        const [unreviewed, accepted] = ([null, "accepted"] as const).map((verdict) =>
          branch.words.map((word) => tags.picturesJudged(word, verdict)),
        );
        const below = kindsOf(branch, path);
        const lists = [...unreviewed, ...accepted, ...below.lists];
        const own = countOnce([...unreviewed, ...accepted]);
        const node = { path, id: own > 0 ? branch.id : null, photos: countOnce(lists), own };
        return { name, lists, nodes: [{ ...node, unreviewed: countOnce(unreviewed) }, ...below.nodes] };
      });
      const shown = counted
        .filter(({ nodes }) => nodes[0].photos > 0)
        .sort((a, b) => b.nodes[0].photos - a.nodes[0].photos || a.name.localeCompare(b.name));
      return { nodes: shown.flatMap(({ nodes }) => nodes), lists: shown.flatMap(({ lists }) => lists) };
    }
    return kindsOf(root, []).nodes;
  }
}
