import type { Bag } from "../core/records.js";
import { cosine, rowOf } from "../math/vectors.js";
import { type Directions, directionsOf, stretchOf } from "../mil/background.js";
import { areaBonuses, evidenceOf, logitOf, type WordFacts } from "../mil/confidence.js";
import type { Scorer } from "../mil/scorer.js";
import type { BuiltIn } from "../vocabulary/built-in.js";
import type { Hierarchy } from "../vocabulary/hierarchy.js";

/** What is known of a sense before any photo is seen. */
export interface Traits extends WordFacts {
  /** The built-in concept at the top of its hierarchy; -1 when unknown. */
  root: number;
  /** It has no outline, as sky and sand have none. */
  expanse: boolean;
  /** A picture of writing. */
  text?: boolean;
  /** A person, or a kind of one. */
  person: boolean;
  animal: boolean;
  /** True of many photos, but seldom worth saying. */
  dull: boolean;
}

/** Every sense's evidence in one photo. */
export interface Reading {
  bag: Bag;
  /** A sense's standardised score for each instance. */
  scoresOf(sense: number): Float32Array;
  /** Log-odds, after evidence has passed up the built-in hierarchy. */
  logits: Float64Array;
  /** The sense that each logit came from: itself or a descendant. */
  sources: Int32Array;
  /** For an animal whose best region a person explains better, the logit that it would otherwise have had. */
  takenForPerson: Map<number, number>;
}

/** A word of the owner's starts as uncommon, and takes on the traits of a built-in concept as their cosine crosses this range. */
const [UNLIKE, ALIKE] = [0.4, 0.8];
const UNKNOWN_PRIOR = 2;
const PEOPLE = ["person", "man", "woman", "child", "boy", "girl", "baby"];
/** How far an animal must outscore every word for a person, for a region to count for it. */
const PERSON_MARGIN = 0.5;
const WORDS_AT_ONCE = 256;

/** The built-in concepts, followed by the owner's own phrases. */
export class Senses {
  readonly traits: Traits[];
  readonly #people: number[];

  private constructor(
    private readonly scorer: Scorer,
    private readonly base: BuiltIn,
    private readonly concepts: Directions,
    private readonly own: Directions,
  ) {
    const indexOf = (id: string) => base.concepts.findIndex((concept) => concept.id === id);
    const [person, animal] = ["person", "animal"].map(indexOf);
    this.#people = PEOPLE.map(indexOf);
    this.traits = base.concepts.map(({ prior, flags }, concept) => ({
      person: base.hierarchy.sharePath(concept, person),
      prior,
      distinctness: concepts.distinctness[concept],
      root: [...base.hierarchy.ancestors(concept)].at(-1) ?? concept,
      scene: flags.includes("scene"),
      animal: base.hierarchy.sharePath(concept, animal),
      expanse: flags.includes("expanse"),
      text: flags.includes("text"),
      dull: flags.includes("dull"),
    }));
  }

  static async open(scorer: Scorer, base: BuiltIn, concepts: Directions, vectors: Float32Array): Promise<Senses> {
    const senses = new Senses(scorer, base, concepts, directionsOf(vectors, scorer.background));
    await senses.#inferTraits();
    return senses;
  }

  directionOf(sense: number): Float32Array {
    const { count, rows } = this.concepts;
    const { dim } = this.scorer.background;
    return sense < count ? rowOf(rows, sense, dim) : rowOf(this.own.rows, sense - count, dim);
  }

  async read(bag: Bag): Promise<Reading> {
    const { count } = this.concepts;
    const [ofConcepts, ofOwn] = [
      await this.scorer.score(bag.instances, this.concepts),
      await this.scorer.score(bag.instances, this.own),
    ];
    const width = 1 + bag.regions;
    const scoresOf = (sense: number) =>
      sense < count ? rowOf(ofConcepts, sense, width) : rowOf(ofOwn, sense - count, width);
    for (const [sense, { distinctness }] of this.traits.entries()) {
      const stretch = stretchOf(distinctness);
      if (stretch > 1) scoresOf(sense).set(scoresOf(sense).map((score) => score * stretch));
    }
    const bonuses = areaBonuses(bag);
    const logitOfSense = (sense: number) => logitOf(evidenceOf(scoresOf(sense), bonuses, this.traits[sense]));
    const logits = Float64Array.from(this.traits.keys(), logitOfSense);

    // An animal gets no evidence from a region that a person explains nearly as well, or better.
    const person = new Float32Array(width).map((_, at) =>
      Math.max(...this.#people.map((sense) => scoresOf(sense)[at])),
    );
    const takenForPerson = new Map<number, number>();
    for (const [sense, { animal }] of this.traits.entries()) {
      if (!animal) continue;
      const scores = scoresOf(sense);
      for (let at = 1; at < width; at++)
        if (scores[at] < person[at] + PERSON_MARGIN) scores[at] = Math.min(scores[at], 0);
      const logit = logitOfSense(sense);
      if (logit < logits[sense]) takenForPerson.set(sense, logits[sense]);
      logits[sense] = logit;
    }

    const sources = Int32Array.from(logits.keys());
    passUpwards(this.base.hierarchy, logits, sources);
    return { bag, scoresOf, logits, sources, takenForPerson };
  }

  async #inferTraits(): Promise<void> {
    const { dim } = this.scorer.background;
    for (let first = 0; first < this.own.count; first += WORDS_AT_ONCE) {
      const batch = this.own.rows.subarray(first * dim, (first + WORDS_AT_ONCE) * dim);
      const width = batch.length / dim;
      // Scored as if it were an instance, a word ranks the concepts by their cosine to it.
      const likeness = await this.scorer.score(batch, this.concepts);
      for (let word = 0; word < width; word++) {
        let nearest = 0;
        for (let concept = 1; concept < this.concepts.count; concept++) {
          if (likeness[concept * width + word] > likeness[nearest * width + word]) nearest = concept;
        }
        const closeness = cosine(rowOf(batch, word, dim), this.directionOf(nearest));
        const share = Math.max(0, Math.min(1, (closeness - UNLIKE) / (ALIKE - UNLIKE)));
        const { prior, root, scene, expanse, person, animal } = this.traits[nearest];
        this.traits.push({
          prior: UNKNOWN_PRIOR + share * Math.max(0, prior - UNKNOWN_PRIOR),
          distinctness: this.own.distinctness[first + word],
          root: share > 0 ? root : -1,
          scene: scene && share === 1,
          person: person && share > 0,
          expanse: expanse && share === 1,
          animal: animal && share > 0,
          dull: false,
        });
      }
    }
  }
}

/** Evidence for a concept is evidence for its parents, so a parent is never less likely than its child. */
export function passUpwards(
  { upwards, parents }: Pick<Hierarchy, "upwards" | "parents">,
  logits: Float64Array,
  sources: Int32Array,
): void {
  for (const child of upwards) {
    for (const parent of parents[child]) {
      if (logits[child] > logits[parent]) [logits[parent], sources[parent]] = [logits[child], sources[child]];
    }
  }
}
