import { randomBytes } from "node:crypto";
import { z } from "zod";
import type { Catalogue } from "../catalogue/catalogue.js";
import type { Run } from "../catalogue/journal.js";
import type { CataloguedPhoto, ReviewedTag } from "../catalogue/records.js";
import { CHOICE_OPTIONS, checkOptions } from "../config/options.js";
import { digestOf } from "../core/digest.js";
import { FewtagsError } from "../core/errors.js";
import type { Tag } from "../core/records.js";
import type { Field } from "../exif/metadata.js";
import { keyOf } from "../vocabulary/words.js";
import { APPLICATIONS, type Application, HABITS, targetsOf } from "./applications.js";
import { apply, recover, settle } from "./apply.js";
import {
  CHANGE_OPTIONS,
  type ChangeCounts,
  type ChangeOptions,
  count,
  type FileChange,
  failureOf,
  noChanges,
} from "./changes.js";
import { planWrite } from "./plan.js";
import { DEFAULT_ROOT } from "./record.js";
import { renewSeed, SEED_RULES } from "./seed.js";
import { type Place, Sidecars, stampsOf } from "./sidecars.js";
import { notTheOwners, survey } from "./survey.js";
import { keywordsFor, safeWord } from "./wanted.js";

export interface WriteOptions extends ChangeOptions {
  /** The application that is to read the keywords. */
  for: Application;
  /** Writes into the photos themselves, where their format allows. */
  embed?: boolean;
  /** The keyword that ours go under, or false for none. The default is `fewtags`. */
  root?: string | false;
  /** Leaves out less confident tags, unless the owner accepted them. */
  minConfidence?: number;
  /** Only the tags that the owner accepted. */
  reviewedOnly?: boolean;
  /** Also writes each tag's box as an IPTC image region. */
  regions?: boolean;
}

export interface WriteReport extends ChangeCounts {
  /** For undoing this write alone. Null if it added no keyword, or was a dry run. */
  run: string | null;
  photos: number;
  /** Photos that needed nothing. */
  unchanged: number;
  /** Photos with no sidecar that the application would read, and how many of those `embed` would reach. */
  skipped: number;
  embeddable: number;
  /** What the owner must do for the application to show the keywords. Empty if there is nothing new to show. */
  advice: string[];
}

const flag = z.boolean("true or false");
const rootWord = "one keyword, without , ; | or /";

export const WRITE_OPTIONS = {
  for: z.enum(APPLICATIONS, `one of ${APPLICATIONS.join(", ")}`),
  embed: flag,
  root: z.custom((root) => root === false || (typeof root === "string" && root && safeWord(root) === root), rootWord),
  minConfidence: CHOICE_OPTIONS.minConfidence,
  reviewedOnly: flag,
  regions: flag,
  ...CHANGE_OPTIONS,
};

export function checkWriteOptions(options: WriteOptions): WriteOptions {
  const checked = checkOptions(options, WRITE_OPTIONS);
  if (checked.for) return checked;
  throw new FewtagsError("INVALID_OPTION", `"for" must be given, as one of ${APPLICATIONS.join(", ")}`);
}

/** Makes photos' tags their keywords. The caller holds the catalogue's lock. */
export async function writeKeywords(
  catalogue: Catalogue,
  photos: Iterable<CataloguedPhoto>,
  given: WriteOptions,
): Promise<WriteReport> {
  const options = checkWriteOptions(given);
  const writer = new Writer(catalogue, options);
  const { report, run } = writer;
  if (!options.dryRun) await recover(catalogue);
  for (const photo of photos) {
    options.signal?.throwIfAborted();
    if (photo.source.kind !== "folder") continue;
    const changes = await writer.write(photo).catch((error) => [failureOf(catalogue, photo.path, photo.path, error)]);
    report.photos++;
    if (changes.length === 0) report.unchanged++;
    for (const change of changes) {
      if (change.status === "skipped") {
        report.skipped++;
        report.embeddable += Number(change.embeddable);
      } else count(report, change);
      await options.onFile?.(change);
    }
  }
  // A run is entered before its first file is replaced, which may then have failed.
  if (!options.dryRun && report.failed > 0 && report.added === 0) catalogue.journal.dropUnusedRun(run.id);
  const isNews = writer.hasBegunAny || report.created + report.updated + report.deleted > 0;
  const advice = isNews && !options.dryRun ? HABITS[options.for].advice : [];
  return { ...report, advice, run: catalogue.journal.runs().some(({ id }) => id === run.id) ? run.id : null };
}

class Writer {
  readonly report = { photos: 0, unchanged: 0, skipped: 0, embeddable: 0, ...noChanges() };
  readonly run: Run;
  /** Whether any photo has keywords for this application for the first time, if only in files that had them. */
  hasBegunAny = false;
  readonly #sidecars = new Sidecars();

  constructor(
    private readonly catalogue: Catalogue,
    private readonly options: WriteOptions,
  ) {
    const at = new Date().toISOString();
    const id = `${at.slice(0, 10).replaceAll("-", "")}-${randomBytes(3).toString("hex")}`;
    this.run = { id, at, for: options.for, root: (options.root ?? DEFAULT_ROOT) || null };
  }

  async write(photo: CataloguedPhoto): Promise<FileChange[]> {
    const { catalogue, run } = this;
    const { for: application, embed = false, dryRun, regions, minConfidence = 0, reviewedOnly } = this.options;
    const chosen = photo.tags.filter((tag) => tag.reviewed || (!reviewedOnly && tag.confidence >= minConfidence));
    const places = await this.#sidecars.placesOf(photo.path);
    if (!places[0].status) throw new FewtagsError("FILE_NOT_FOUND", `no such file: ${photo.path}`);
    const guess = targetsOf(application, places, embed);
    if (!Array.isArray(guess)) return chosen.length > 0 ? [guess] : [];
    const digestWith = (tags: ReviewedTag[], files: readonly Place[]) =>
      digestOf([
        [SEED_RULES, photo.fingerprint, embed, run.root, stampsOf(files)],
        tags.map(({ id, name, parents, box }) => [id, name, parents, regions ? box : null]),
      ]);
    const visit = catalogue.journal.visit(photo.id, application);
    if (visit === digestWith(chosen, places)) return [];

    const found = await survey(catalogue, places, photo.fingerprint);
    const { metadata } = found.files[0];
    const targets = targetsOf(application, places, embed, metadata);
    if (!dryRun) await settle(catalogue, found);
    const removed = found.removed.map(({ tag }) => tag);
    this.report.rejected += new Set(removed.map(({ id }) => id)).size;
    if (!Array.isArray(targets)) return chosen.length > 0 ? [targets] : [];
    // The tags may have been read before these were known, or before a copy of the photo showed them.
    const earlier = catalogue.tags.corrections(photo.fingerprint).filter(({ verdict }) => verdict === "rejected");
    const tags = chosen.filter(
      (tag) => ![...removed, ...earlier.map((each) => each.tag)].some((no) => rulesOut(no, tag)),
    );
    const orientation = regions && !photo.video ? metadata?.orientation : undefined;
    const wanted = keywordsFor(tags, run.root ?? false, orientation);
    const { needsTagsList, needsNewTime, needsSequence, slash } = HABITS[application];
    const hasTagsList = needsTagsList || found.files.some((file) => file.metadata?.lists.tagsList);
    const fields: Field[] = hasTagsList ? ["subject", "hierarchy", "tagsList"] : ["subject", "hierarchy"];

    const changes: FileChange[] = [];
    const paths = found.files
      .filter((file) => file.photo === photo.path && targets.includes(file.role))
      .map(({ path }) => path);
    for (const file of found.own.filter(({ path }) => paths.includes(path))) {
      const plan = planWrite(found, file, notTheOwners(wanted, file, found.about), fields, run.id, slash);
      plan.asSequence = needsSequence;
      renewSeed(file, plan.record, application);
      if (needsNewTime && file.role === "photo") plan.record.touched = true;
      const change = await apply(catalogue, found, file, plan, { dryRun, run }).catch((error) =>
        failureOf(catalogue, photo.path, file.path, error),
      );
      if (change) changes.push(change);
    }
    if (!dryRun && changes.every(({ status }) => status !== "failed")) {
      const now = places.map((place, at) => ({ ...place, status: found.files[at].status }));
      if (!visit && wanted.length > 0) this.hasBegunAny = true;
      catalogue.journal.saveVisit(photo.id, application, digestWith(tags, now));
    }
    return changes;
  }
}

/** What is no dog is no beagle either, unless the owner said that it is. */
function rulesOut(rejected: Tag, tag: ReviewedTag): boolean {
  return rejected.id === tag.id || (!tag.reviewed && tag.parents.some((name) => keyOf(name) === keyOf(rejected.name)));
}
