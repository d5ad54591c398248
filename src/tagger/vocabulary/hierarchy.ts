/** Is-a links between concepts, which are numbered from 0. A concept may have several parents. */
export class Hierarchy {
  readonly children: number[][];
  /** Every concept before any of its parents. A concept on or above a cycle is missing. */
  readonly upwards: number[];
  readonly #ancestors = new Map<number, Set<number>>();

  constructor(readonly parents: readonly (readonly number[])[]) {
    this.children = parents.map(() => []);
    for (const [child, above] of parents.entries()) for (const parent of above) this.children[parent].push(child);
    const waiting = this.children.map((below) => below.length);
    this.upwards = [...waiting.keys()].filter((concept) => waiting[concept] === 0);
    for (const concept of this.upwards) {
      for (const parent of parents[concept]) if (--waiting[parent] === 0) this.upwards.push(parent);
    }
  }

  /** From nearest to farthest. */
  ancestors(concept: number): ReadonlySet<number> {
    const found = this.#ancestors.get(concept) ?? reach(concept, this.parents);
    this.#ancestors.set(concept, found);
    return found;
  }

  descendants(concept: number): ReadonlySet<number> {
    return reach(concept, this.children);
  }

  /** Whether two concepts lie on one semantic path: they are the same, or one is a kind of the other. */
  sharePath(a: number, b: number): boolean {
    return a === b || this.ancestors(a).has(b) || this.ancestors(b).has(a);
  }
}

function reach(start: number, links: readonly (readonly number[])[]): Set<number> {
  const found = new Set(links[start]);
  for (const concept of found) for (const next of links[concept]) found.add(next);
  return found;
}
