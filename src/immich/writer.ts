import type { Catalogue } from "../catalogue/catalogue.js";
import type { Run } from "../catalogue/journal.js";
import { type ErrorRecord, toErrorRecord } from "../core/errors.js";
import type { Api, Asset } from "./api.js";
import { pause } from "./connection.js";
import { forEach } from "./listing.js";
import { isEmpty, type Plan } from "./plan.js";
import { type AssetTag, entryOf, observe, saveEntry, tagValue } from "./record.js";
import { dropAsset, type ImmichSource, pageOf } from "./source.js";
import type { TagTree } from "./tag-tree.js";
import type { AssetChange, ChangeCounts, ServerOptions } from "./types.js";

export interface Target {
  id: string;
  fingerprint: string;
}

export interface Job extends Pick<ServerOptions, "dryRun" | "settleMs" | "onAsset" | "onProgress"> {
  /** Undo has neither a run nor, perhaps, a source. */
  run?: Run;
  source?: ImmichSource;
  roots: ReadonlySet<string>;
  plan(target: Target, present: readonly string[], ours: readonly AssetTag[]): Plan;
}

/** One asset on its way. It has an `asset` while its last reading succeeded. */
interface Task extends Target {
  asset?: Asset;
  keywords: AssetTag[];
  error?: ErrorRecord;
  /** The values that we asked for, with what was asked. */
  asked: Map<string, "PUT" | "DELETE">;
}

type Step = { task: Task; keyword: AssetTag };

const ASSETS_AT_ONCE = 250;
const ROUNDS = 3;
const NOT_KEPT: ErrorRecord = {
  code: "IMMICH_NOT_KEPT",
  message:
    "Immich accepted a change to its tags and then undid it, three times, " +
    "as it does where it cannot write a sidecar; make the library writable, or let its job queues empty",
};

/** Reads assets, changes their tags and reads them back. The journal is always a step ahead of the server. */
export class Writer {
  readonly counts: ChangeCounts = { updated: 0, failed: 0, added: 0, withdrawn: 0, rejected: 0, missing: 0 };
  /** The assets that turned out to be trashed, locked or deleted. */
  readonly gone = new Set<string>();
  readonly failed = new Set<string>();

  constructor(
    private readonly catalogue: Catalogue,
    private readonly api: Api,
    private readonly tree: TagTree,
    private readonly job: Job,
  ) {}

  async write(targets: readonly Target[]): Promise<void> {
    for (let at = 0; at < targets.length; at += ASSETS_AT_ONCE) {
      const batch = targets.slice(at, at + ASSETS_AT_ONCE);
      await this.#writeBatch(batch.map((target) => ({ ...target, keywords: [], asked: new Map() })));
      this.job.onProgress?.({ stage: "writing", done: at + batch.length, total: targets.length });
    }
  }

  async #writeBatch(tasks: Task[]): Promise<void> {
    const { dryRun, settleMs = 2000 } = this.job;
    await this.#read(tasks, false);
    let due = this.#plans(tasks);
    if (dryRun) {
      for (const [task, { add, remove }] of due) await this.#tell(task, add.map(tagValue), remove.map(tagValue));
      due = [];
    }
    for (let round = 1; due.length > 0; round++) {
      await this.#send(due);
      await pause(settleMs * round, this.api.signal);
      const sent = due.map(([task]) => task);
      await this.#read(sent, true);
      due = this.#plans(sent);
      // A request that failed may have taken effect all the same.
      const unfinished = new Set(due.map(([task]) => task));
      for (const task of sent) if (task.asset && !unfinished.has(task)) task.error = undefined;
      if (round === ROUNDS) for (const [task] of due) task.error ??= NOT_KEPT;
      due = due.filter(([{ error }]) => round < ROUNDS && error?.code !== "IMMICH_UNAVAILABLE");
    }
    for (const task of tasks.filter(({ id }) => !this.gone.has(id))) {
      const [ours, present] = [task.keywords.map(tagValue), task.asset?.tags.map(({ value }) => value)];
      const done = (method: string, isDone: (value: string) => unknown) =>
        [...task.asked].flatMap(([value, asked]) => (present && asked === method && isDone(value) ? [value] : []));
      const added = done("PUT", (value) => ours.includes(value) && present?.includes(value));
      const withdrawn = done("DELETE", (value) => !present?.includes(value));
      await this.#tell(task, added, withdrawn);
      if (!task.error) continue;
      this.counts.failed++;
      this.failed.add(task.id);
      await this.job.onAsset?.({ status: "failed", photo: pageOf(this.api, task.id), error: task.error });
    }
  }

  async #tell({ id }: Task, added: string[], withdrawn: string[]): Promise<void> {
    if (added.length + withdrawn.length === 0) return;
    this.counts.updated++;
    this.counts.added += added.length;
    this.counts.withdrawn += withdrawn.length;
    const change: AssetChange = { status: "updated", photo: pageOf(this.api, id), added, withdrawn };
    await this.job.onAsset?.(change);
  }

  #plans(tasks: readonly Task[]): [Task, Plan][] {
    return tasks.flatMap((task): [Task, Plan][] => {
      const present = task.asset?.tags.map(({ value }) => value);
      const plan = present && this.job.plan(task, present, task.keywords);
      if (!plan || isEmpty(plan)) return [];
      return [[task, { ...plan, add: plan.add.map((each) => ({ ...each, path: this.tree.spell(each.path) })) }]];
    });
  }

  async #read(tasks: readonly Task[], isReadBack: boolean): Promise<void> {
    const { catalogue, api, tree } = this;
    await forEach(tasks, async (task) => {
      try {
        task.asset = await api.asset(task.id);
        if (!task.asset) this.gone.add(task.id);
      } catch (error) {
        [task.asset, task.error] = [undefined, await api.blame(error)];
      }
    });
    // Whether a missing tag was deleted altogether must be asked after it was found missing.
    const lacks = ({ id, asset }: Task) =>
      entryOf(catalogue, id)?.record.keywords.some(
        (each) => !each.gone && each.state !== "removed" && asset?.tags.every(({ value }) => value !== tagValue(each)),
      );
    if (tasks.some(lacks)) await tree.refresh();
    catalogue.database.transaction(() => {
      for (const task of tasks) {
        if (task.asset) this.#settle(task, task.asset, isReadBack);
        else if (this.gone.has(task.id)) dropAsset(catalogue, this.job.source, task.id);
      }
    });
  }

  #settle(task: Task, { updatedAt, tags }: Asset, isReadBack: boolean): void {
    const { catalogue, job } = this;
    const photo = job.source && catalogue.photos.at(job.source.id, task.id);
    const now = { updatedAt, tags: tags.map(({ value }) => value) };
    const { keywords, rejected, missing } = observe(entryOf(catalogue, task.id)?.record ?? { keywords: [] }, {
      ...{ now, isReadBack, roots: job.roots },
      before: photo === undefined ? undefined : catalogue.sightings.get(photo),
      exists: (value) => this.tree.idOf(value) !== undefined,
    });
    for (const { tag } of rejected) catalogue.tags.correct(task.fingerprint, tag, "rejected");
    this.counts.rejected += rejected.length;
    this.counts.missing += missing.length;
    this.#save(task, keywords);
    if (photo !== undefined) catalogue.sightings.save(photo, now);
  }

  /** One request at a time, since two that reach one asset race in Immich. New tags go on before old ones come off. */
  async #send(due: readonly [Task, Plan][]): Promise<void> {
    const [adding, removing] = [new Map<string, Step[]>(), new Map<string, Step[]>()];
    const file = (steps: Map<string, Step[]>, key: string, step: Step) =>
      steps.get(key)?.push(step) ?? steps.set(key, [step]);
    for (const [task, { add, remove }] of due) {
      task.error = undefined;
      for (const { tag, path, rooted } of add) {
        const value = tagValue({ path });
        file(adding, value, { task, keyword: { tag, path, rooted, run: String(this.job.run?.id), values: { value } } });
      }
      for (const keyword of remove) file(removing, tagValue(keyword), { task, keyword });
    }
    // If one name is refused, the others are made one by one below.
    await this.tree.create([...adding.keys()]).catch((error) => this.api.blame(error));
    for (const [value, steps] of adding) await this.#request("PUT", value, steps);
    for (const [value, steps] of removing) await this.#request("DELETE", value, steps);
  }

  async #request(method: "PUT" | "DELETE", value: string, steps: readonly Step[]): Promise<void> {
    const { database, journal } = this.catalogue;
    const [intent, outcome] = method === "PUT" ? (["adding", "added"] as const) : (["removing", "removed"] as const);
    const earlier = new Map(steps.map(({ task }) => [task, task.keywords]));
    const mark = ({ task, keyword }: Step, state: AssetTag["state"]) =>
      this.#save(task, [...task.keywords.filter((each) => tagValue(each) !== value), { ...keyword, state }]);
    const takeBack = ({ task }: Step) => this.#save(task, earlier.get(task) ?? []);
    let isInDoubt = false;
    try {
      const tagId = await this.tree.require(value);
      database.durably(() => {
        if (method === "PUT" && this.job.run) journal.addRun(this.job.run);
        for (const step of steps) mark(step, intent);
      });
      for (const { task } of steps) task.asked.set(value, method);
      const ids = steps.map(({ task }) => task.id);
      const results = await this.api.retag(method, tagId, ids, () => (isInDoubt = true));
      const answers = new Map(results.map((result) => [result.id, result]));
      database.transaction(() => {
        for (const step of steps) {
          const { success, error = "no answer" } = answers.get(step.task.id) ?? {};
          const wasSo = error === (method === "PUT" ? "duplicate" : "not_found");
          if (success) mark(step, outcome);
          // At the first attempt, a duplicate is the owner's. After a lost reply, it may well be our own.
          else if (wasSo && method === "PUT" && !isInDoubt) takeBack(step);
          else if (!wasSo) step.task.error = { code: "IMMICH_REFUSED", message: `Immich refused "${value}": ${error}` };
        }
      });
    } catch (cause) {
      // A reply that made no sense may have been a success.
      if (!isInDoubt && toErrorRecord(cause).code !== "IMMICH_REFUSED")
        database.transaction(() => steps.forEach(takeBack));
      const error = await this.api.blame(cause);
      for (const { task } of steps) task.error = error;
    }
  }

  #save(task: Task, keywords: AssetTag[]): void {
    const { id: place, fingerprint } = task;
    const record = { account: this.api.account, keywords };
    saveEntry(this.catalogue, { place, fingerprint, photo: pageOf(this.api, place), record });
    task.keywords = keywords;
  }
}
