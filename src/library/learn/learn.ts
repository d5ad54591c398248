import { setImmediate } from "node:timers/promises";
import type { Engine } from "../../tagger/engine.js";
import { requestOf } from "../../tagger/request.js";
import type { Probe } from "../../tagger/score/head-file.js";
import type { ReadyVocabulary, WordOptions } from "../../tagger/score/vocabularies.js";
import { keywordAt } from "../../tagger/vocabulary/keyword.js";
import { loadVocabulary } from "../../tagger/vocabulary/vocabulary.js";
import type { Catalogue } from "../catalogue/catalogue.js";
import type { Settings } from "../context/settings.js";
import { crossValidate, type Measures, MIN_PHOTOS, type Validation } from "./cross-validate.js";
import { packSeen, pictureHash, probeKey, probesOf, type StoredProbe, saveProbes, unpackSeen } from "./head.js";
import { readLabels, type WordLabels } from "./labels.js";
import { type Checkpoint, logitsIn } from "./probe.js";
import { type Sample, takeSample } from "./sample.js";
import type { LearnOptions, LearnReport, LeftOutWord } from "./types.js";
import { namesakesIn, placeWords, settled, type Word } from "./words.js";

/** Those with the most examples and rejections are tried. */
const MAX_WORDS = 500;
/** A year's photos may well look alike, but next year's will too. */
const DATE = /^(1[89]|20)\d\d(s|([-/. ]?\d\d?){0,2})$/;
/** The share of its mistakes that a probe must save, and at least one: over the tagger alone, and over an old probe. */
const MIN_GAIN = { first: 0.1, again: 0.05 };
const SLICE_MS = 20;

type Reason = LeftOutWord["reason"];
type Task = Word & Probe;

/**
 * Learns from the owner's keywords and corrections, and saves a head if that is better on held-out photos than the one
 * in `words`. It changes no setting and no tag. The caller holds the lock.
 */
export async function learn(
  catalogue: Catalogue,
  engine: Engine,
  words: Settings,
  options: LearnOptions = {},
): Promise<LearnReport> {
  const pause = pauseFor(options.signal);
  const { head } = await engine.vocabulary(words);
  const base = await engine.vocabulary({ ...words, withoutProbes: true });
  await engine.embedder.release();
  const indexOf = new Map(base.vocabulary.entries.map(({ id }, index) => [id, index]));
  const { pictures, failures, ...labels } = await readLabels(catalogue, new Set(indexOf.keys()), options, pause);

  const leftOut = new Map<string, LeftOutWord>();
  const leaveOut = (task: Task, reason: Reason) => leftOut.set(probeKey(task), { ...countsOf(task), reason });
  const namesakeOf = namesakesIn(base.vocabulary);
  const said = worthTrying(
    labels.words.map(settled),
    (word) => namesakeOf(word)?.index,
    (word, reason) => {
      for (const task of tasksOf(word)) leaveOut(task, reason);
    },
  );
  const entries = [...new Set(said.flatMap((word) => namesakeOf(word)?.index ?? []))];
  const sampled = { pictures: said.length > 0 ? pictures : [], words: said };
  const sample = await takeSample(catalogue, engine, base, sampled, entries, options, pause);
  const logitsOf = (entry: number, places: readonly number[]) =>
    places.flatMap((place) => sample.logits.get(entry)?.[sample.rowAt.get(place) ?? -1] ?? []);
  const tasks = placeWords(said, base.vocabulary, namesakeOf, logitsOf).flatMap(tasksOf);
  const isSayable = await sayableAmong(tasks, words, base);

  const marks = sample.places.map((place) => pictureHash(pictures[place].fingerprint));
  const rowOfMark = new Map(marks.map((mark, row) => [mark, row]));
  const unread = new Set(pictures.flatMap((picture) => (picture.unread ? [pictureHash(picture.fingerprint)] : [])));
  const old = new Map(probesOf(head).map((probe) => [probeKey(probe), probe]));
  // What was learned from a drive that is now away cannot be judged without it.
  const isOutOfReach = ({ seen }: StoredProbe) =>
    unpackSeen(seen).filter(({ mark, isPositive }) => isPositive && unread.has(mark)).length * 4 >
    unpackSeen(seen).filter(({ isPositive }) => isPositive).length;
  const kept = new Map([...old].filter(([, probe]) => isOutOfReach(probe)));
  const learned: LearnReport["words"] = [...kept.values()].map((probe) => ({
    ...countsOf({ ...probe, examples: [], rejections: [] }),
    ...{ changed: false, before: null, after: null },
  }));

  const mistakes = { before: 0, after: 0 };
  // A rejected tag was given at the library's own bar. A word is not measured below the usual one, where an owner who
  // wants long lists would learn nothing, since the word would go to every photo.
  const own = requestOf(words, base).minConfidence;
  const barFor = { withhold: own, give: Math.max(own, requestOf({}, base).minConfidence) };
  for (const [at, task] of tasks.entries()) {
    options.onProgress?.({ stage: "fitting", done: at, total: tasks.length });
    const key = probeKey(task);
    if (kept.has(key)) continue;
    const known = task.entry === undefined ? undefined : sample.logits.get(indexOf.get(task.entry) ?? -1);
    const lesson = { ...sample.lessonOf(task), effect: task.effect, base: known, minConfidence: barFor[task.effect] };
    const tried = isSayable[at] ? await crossValidate(sample.space, lesson, pause) : undefined;
    if (!tried) {
      leaveOut(task, isSayable[at] ? "too-few" : "blocked");
      continue;
    }
    const earlier = old.get(key);
    const { before, after, winner } = compare(tried, earlier && (await heldOutLogits(earlier, sample, rowOfMark)));
    mistakes.before += before.mistakes;
    mistakes.after += after.mistakes;
    const probe = winner === "new" ? storedOf(task, tried, marks) : winner === "old" ? earlier : undefined;
    if (probe) {
      kept.set(key, probe);
      learned.push({ ...countsOf(task), changed: winner === "new", before, after });
    } else leaveOut(task, tried.probe ? "no-gain" : "not-visible");
  }
  if (tasks.length > 0) options.onProgress?.({ stage: "fitting", done: tasks.length, total: tasks.length });

  const forgotten = [...old].flatMap(([key, probe]) => (kept.has(key) ? [] : [nameOf(probe)]));
  const improved = forgotten.length > 0 || learned.some(({ changed }) => changed);
  options.signal?.throwIfAborted();
  const isSaved = improved && !options.dryRun;
  return {
    improved,
    head: isSaved ? await saveProbes(catalogue.path, engine.model, head, [...kept.values()]) : null,
    pictures: {
      total: pictures.length,
      keyworded: pictures.filter(({ keyworded }) => keyworded).length,
      unread: unread.size,
      sampled: sample.places.length,
    },
    mistakes,
    words: learned,
    leftOut: [...leftOut].flatMap(([key, word]) => (kept.has(key) ? [] : [word])),
    forgotten,
    failures,
  };
}

function pauseFor(signal: AbortSignal | undefined): Checkpoint {
  let lastMs = performance.now();
  return async () => {
    if (performance.now() - lastMs > SLICE_MS) {
      await setImmediate();
      lastMs = performance.now();
    }
    signal?.throwIfAborted();
  };
}

const nameOf = ({ entry, path }: Pick<Probe, "entry" | "path">) => entry ?? path.join("|");

function countsOf(task: Task) {
  return {
    word: nameOf(task),
    effect: task.effect,
    examples: task.examples.length,
    rejections: task.rejections.length,
  };
}

/** An added word's one probe takes in its rejections. A known word has one probe to give it, and one to withhold it. */
function tasksOf(word: Word): Task[] {
  const isKnown = word.entry !== undefined;
  return [
    ...(!isKnown || word.examples.length > 0 ? [{ ...word, effect: "give" as const }] : []),
    ...(isKnown && word.rejections.length > 0 ? [{ ...word, effect: "withhold" as const }] : []),
  ];
}

/** Sifts the words before any picture is read for them. Several may turn out to be one entry, and count together. */
function worthTrying(
  said: WordLabels[],
  entryOf: (word: WordLabels) => number | undefined,
  leaveOut: (word: WordLabels, reason: Reason) => void,
): WordLabels[] {
  const totals = new Map<WordLabels | number, { examples: number; rejections: number }>();
  const totalOf = (word: WordLabels) => totals.get(entryOf(word) ?? word) ?? { examples: 0, rejections: 0 };
  for (const word of said) {
    const { examples, rejections } = totalOf(word);
    totals.set(entryOf(word) ?? word, {
      examples: examples + word.examples.length,
      rejections: rejections + word.rejections.length,
    });
  }
  const faultOf = (word: WordLabels): Reason | undefined => {
    const { examples, rejections } = totalOf(word);
    if (DATE.test(word.path[word.path.length - 1])) return "date";
    if (examples < MIN_PHOTOS.give && (entryOf(word) === undefined || rejections < MIN_PHOTOS.withhold))
      return "too-few";
    return isValid(word.path) ? undefined : "invalid";
  };
  const sizeOf = ({ examples, rejections }: WordLabels) => examples.length + rejections.length;
  let count = 0;
  return said
    .toSorted((a, b) => sizeOf(b) - sizeOf(a))
    .filter((word) => {
      const fault = faultOf(word) ?? (++count > MAX_WORDS ? "too-many-words" : undefined);
      if (fault) leaveOut(word, fault);
      return !fault;
    });
}

/** A keyword must be one that a vocabulary could hold, and not a heading. */
function isValid(path: string[]): boolean {
  try {
    return !path.some((name) => name.includes("|")) && !keywordAt("", path).headings.includes(0);
  } catch {
    return false;
  }
}

/** Whether each task's word could be given at all, with the library's blocked words and headings. */
async function sayableAmong(probes: Probe[], words: WordOptions, { head }: ReadyVocabulary): Promise<boolean[]> {
  const { entries } = await loadVocabulary(words, { tags: [], keywords: [], ...head, probes });
  const rows = new Set(entries.flatMap((entry) => (entry.sayable ? (entry.probes ?? []) : [])));
  return probes.map((_, row) => rows.has(row));
}

/** An old probe's log-odds for the sample, with those that it gave while held out for the pictures it was fitted on. */
async function heldOutLogits({ weights, seen }: StoredProbe, { space }: Sample, rowOfMark: Map<number, number>) {
  const logits = await logitsIn(space, weights);
  for (const { mark, logit } of unpackSeen(seen)) {
    const row = rowOfMark.get(mark);
    if (row !== undefined) logits[row] = logit;
  }
  return logits;
}

/** Chooses among no probe, the old one and the new one. A tie goes to what is there. */
function compare({ probe, measure }: Validation, oldLogits: Float32Array | undefined) {
  const [none, old, fresh] = [measure(), oldLogits && measure(oldLogits), probe && measure(probe.logits)];
  const beats = (a: Measures, b: Measures, share: number) => b.mistakes - a.mistakes >= Math.max(1, share * b.mistakes);
  const before = old ?? none;
  if (fresh && beats(fresh, none, MIN_GAIN.first) && (!old || beats(fresh, old, MIN_GAIN.again)))
    return { before, after: fresh, winner: "new" };
  return old && old.mistakes <= none.mistakes
    ? { before, after: old, winner: "old" }
    : { before, after: none, winner: "none" };
}

function storedOf(
  { path, effect, entry, root }: Task,
  { probe }: Validation,
  marks: readonly number[],
): StoredProbe | undefined {
  if (!probe) return undefined;
  const rows = [...probe.seen].map((row) => ({
    mark: marks[row],
    logit: probe.logits[row],
    isPositive: probe.positives.has(row),
  }));
  return { path, effect, entry, root, weights: probe.weights, seen: packSeen(rows) };
}
