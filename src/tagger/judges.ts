import { RecentMap } from "../base/recent-map.js";
import { readAsStored, readTensor } from "../base/safetensors.js";
import { Judge } from "./judge.js";
import type { Lexicon } from "./lexicon.js";
import { type Directions, directionsOf, readBackground } from "./mil/background.js";
import { CodedScorer } from "./mil/coded-scorer.js";
import type { Head } from "./mil/head.js";
import { HeadNet } from "./mil/head-net.js";
import { Scorer } from "./mil/scorer.js";
import { readVectors } from "./model/vector-file.js";
import { Senses } from "./senses.js";
import { TrainedTags } from "./trained.js";
import { KEPT_VOCABULARIES, type ReadyVocabulary } from "./vocabularies.js";
import { builtIn } from "./vocabulary/built-in.js";
import { hierarchyOf } from "./vocabulary/vocabulary.js";

/** One thread's judges, which share a scorer and the built-in concepts' directions. */
export class Judges {
  readonly #nets = new Map<string, HeadNet>();
  readonly #recent = new RecentMap<Judge>(KEPT_VOCABULARIES);

  private constructor(
    private readonly scorer: Scorer,
    private readonly concepts: Directions,
    private readonly coded: CodedScorer,
  ) {}

  static async open(lexicon: Lexicon): Promise<Judges> {
    const background = readBackground(lexicon.background);
    const scorer = await Scorer.open(background);
    const concepts = directionsOf(readVectors(lexicon.concepts), background, true);
    const [centre, scales] = ["centre", "scales"].map((name) => readTensor(lexicon.concepts, name));
    const codes = readAsStored(lexicon.concepts, "codes");
    const codesOf = (word: number) => codes.subarray(word * background.dim, (word + 1) * background.dim);
    return new Judges(
      scorer,
      concepts,
      await CodedScorer.open(scorer, { centre, scales, codesOf }, concepts.distinctness),
    );
  }

  get(key: string): Judge | undefined {
    return this.#recent.get(key);
  }

  async add({ key, vocabulary, vectors, head }: ReadyVocabulary): Promise<Judge> {
    const base = await builtIn();
    const senses = await Senses.open(this.scorer, base, this.concepts, vectors, this.coded);
    const trained = head && new TrainedTags(head, await this.#netFor(head), this.scorer, vocabulary.entries, senses);
    const judge = new Judge(vocabulary.entries, hierarchyOf(vocabulary, base), senses, this.scorer.background, trained);
    this.#recent.set(key, judge);
    return judge;
  }

  async release(): Promise<void> {
    for (const held of [this.scorer, this.coded, ...this.#nets.values()]) await held.release();
  }

  async #netFor({ architecture }: Head): Promise<HeadNet> {
    const key = JSON.stringify(architecture);
    const net = this.#nets.get(key) ?? (await HeadNet.open(architecture, this.scorer.background.dim));
    this.#nets.set(key, net);
    return net;
  }
}
