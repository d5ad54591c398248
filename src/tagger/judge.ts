import { dot, rankDescending, rowOf, sigmoid } from "../base/math/vectors.js";
import type { Bag, Tag } from "../base/records.js";
import type { Candidate } from "./candidate.js";
import { type Choice, chooseDiverse } from "./choose.js";
import type { Background } from "./mil/background.js";
import { locate } from "./mil/boxes.js";
import { type HeatMap, heatMapOf } from "./mil/heat.js";
import { NEVER } from "./probes.js";
import { pathWeightsOf, redraw } from "./redraw.js";
import type { Judgement, Request, ShortlistRow, Verdict } from "./request.js";
import { passUpwards, type Reading, type Senses } from "./senses.js";
import type { TrainedEvidence, TrainedTags } from "./trained.js";
import type { Hierarchy } from "./vocabulary/hierarchy.js";
import type { Entry } from "./vocabulary/vocabulary.js";

const MIN_SHORTLIST = 40;
const MAX_SHORTLIST = 1000;
const EXPLAINED_ROWS = 25;
/** A word that scores less than this everywhere is not seen for itself. */
const MIN_SEEN = 2.5;

/** A reading, with evidence passed up the vocabulary's declared hierarchy too. Indexed by entry. */
interface Findings {
  reading: Reading;
  heatMap: HeatMap;
  logits: Float64Array;
  /** The entry that each logit came from: itself or a descendant. */
  sources: Int32Array;
  trained: Map<number, TrainedEvidence>;
}

/** Turns bags into tags, for one vocabulary. It blocks its thread. */
export class Judge {
  readonly #sayable: number[];
  readonly #waiting: number[];
  #pathWeights?: Float64Array;
  readonly #declared: Pick<Hierarchy, "upwards" | "parents">;

  constructor(
    private readonly entries: readonly Entry[],
    private readonly hierarchy: Hierarchy,
    private readonly senses: Senses,
    private readonly background: Background,
    private readonly head?: TrainedTags,
  ) {
    this.#sayable = [...entries.keys()].filter((index) => entries[index].sayable);
    this.#waiting = [...entries.keys()].filter((index) => entries[index].waiting);
    this.#declared = { upwards: hierarchy.upwards, parents: entries.map(({ parent }) => (parent < 0 ? [] : [parent])) };
  }

  async judge(bag: Bag, request: Request): Promise<Judgement> {
    const reading = await this.senses.read(bag);
    const trained = (await this.head?.read(bag)) ?? new Map<number, TrainedEvidence>();
    const logits = new Float64Array(this.entries.length);
    const sources = new Int32Array(this.entries.length);
    for (let index = 0; index < logits.length; index++) {
      logits[index] = reading.logits[this.entries[index].sense];
      sources[index] = index;
    }
    for (const [index, { logit }] of trained) logits[index] = logit;
    for (const index of this.#waiting) logits[index] = NEVER;
    this.head?.probes.apply(reading, logits, trained);
    passUpwards(this.#declared, logits, sources);
    const findings = { reading, heatMap: await heatMapOf(bag), logits, sources, trained };
    const { chosen, verdicts } = this.#choose(findings, request);
    return {
      tags: chosen.map(({ index }) => this.#tag(findings, index)),
      chosen: chosen.map(({ index }) => index),
      confidences: request.scores ? logits.map(sigmoid) : undefined,
      wholePhoto: request.baseline ? this.#cosines(bag) : undefined,
      shortlist: request.explain ? this.#explain(findings, verdicts, request) : undefined,
      locations: (request.locate ?? []).map((index) => ({
        ...this.#locate(findings, index),
        confidence: sigmoid(logits[index]),
      })),
    };
  }

  #choose({ reading, logits, trained }: Findings, request: Request): Choice {
    const candidateAt = (index: number): Candidate => {
      const entry = this.entries[index];
      const { sense } = entry;
      const [traits, direction] = [this.senses.traits[sense], this.senses.directionOf(sense)];
      const scores = trained.get(index)?.scores() ?? reading.scoresOf(sense);
      const learned = { isTrained: trained.has(index), kernelRow: this.head?.kernelRowOf(entry) };
      return { index, entry, traits, direction, logit: logits[index], scores, ...learned };
    };
    const likely = rankDescending(
      logits,
      this.#sayable.filter((index) => sigmoid(logits[index]) >= request.minConfidence),
    );
    if (request.select === "top") {
      const chosen = likely.slice(0, request.limit).map(candidateAt);
      return { chosen, verdicts: new Map(chosen.map((candidate) => [candidate, { outcome: "kept" }])) };
    }
    const length = Math.min(Math.max(MIN_SHORTLIST, 5 * request.limit), MAX_SHORTLIST);
    const siblingsOf = ({ index }: Candidate) =>
      this.hierarchy.parents[index]
        .flatMap((parent) => this.hierarchy.children[parent])
        .filter((other) => other !== index && this.entries[other].sayable)
        .map(candidateAt);
    const choice = chooseDiverse(likely.slice(0, length).map(candidateAt), siblingsOf, this.hierarchy, request);
    if (request.select === "diverse") return choice;
    this.#pathWeights ??= pathWeightsOf(this.hierarchy);
    return redraw(choice, this.hierarchy, this.#pathWeights, request.seed ?? 0);
  }

  #locate({ reading, heatMap, sources, trained }: Findings, index: number) {
    const source = sources[index];
    const own = reading.scoresOf(this.entries[source].sense);
    // The kind that gave a word its evidence often lights up only a part of it, as `skier` does of a person.
    const ofKind = () => reading.scoresOf(reading.sources[this.entries[source].sense]);
    const scores = trained.get(source)?.scores() ?? (own.some((score) => score >= MIN_SEEN) ? own : ofKind());
    const patches = heatMap(scores);
    const { scene, expanse } = this.senses.traits[this.entries[index].sense];
    const { box, peak } = locate(patches, expanse);
    return { box: scene ? null : box, peak, patches };
  }

  #tag(findings: Findings, index: number): Tag {
    const { id, name, aliases, sense } = this.entries[index];
    const parents = [...this.hierarchy.ancestors(index)].map((ancestor) => this.entries[ancestor].name);
    return {
      id,
      name,
      confidence: sigmoid(findings.logits[index]),
      box: this.senses.traits[sense].scene ? null : this.#locate(findings, index).box,
      parents,
      aliases,
    };
  }

  /** A word's vector is the background's mean, plus its direction times its distance. */
  #cosines({ instances, dim }: Bag): Float64Array {
    const whole = rowOf(instances, 0, dim);
    const { mean, radius } = this.background;
    const base = dot(whole, mean);
    return Float64Array.from(
      this.entries,
      ({ sense }) =>
        base + radius * this.senses.traits[sense].distinctness * dot(whole, this.senses.directionOf(sense)),
    );
  }

  #explain({ reading, logits, trained }: Findings, verdicts: Choice["verdicts"], request: Request): ShortlistRow[] {
    const decided = new Map([...verdicts].map(([{ index }, verdict]) => [index, verdict]));
    const unguarded = logits.map((logit, index) =>
      trained.has(index) ? logit : Math.max(logit, reading.takenForPerson.get(this.entries[index].sense) ?? logit),
    );
    const verdictOf = (index: number): Verdict => {
      if (this.entries[index].blocked) return { outcome: "blocked" };
      if (sigmoid(logits[index]) >= request.minConfidence) return decided.get(index) ?? { outcome: "limit" };
      return { outcome: sigmoid(unguarded[index]) >= request.minConfidence ? "person" : "unlikely" };
    };
    const words = [...this.entries.keys()].filter(
      (index) => this.entries[index].sayable || this.entries[index].blocked,
    );
    return rankDescending(unguarded, words)
      .filter((index, rank) => rank < EXPLAINED_ROWS || decided.has(index))
      .map((index) => {
        const { id, name, sense } = this.entries[index];
        const [whole, ...regions] = trained.get(index)?.scores() ?? reading.scoresOf(sense);
        return {
          id,
          name,
          confidence: sigmoid(logits[index]),
          whole,
          bestRegion: Math.max(...regions),
          ...verdictOf(index),
        };
      });
  }
}
