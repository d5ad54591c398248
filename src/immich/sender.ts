import { toErrorRecord } from "../base/errors.js";
import type { Catalogue } from "../library/catalogue/catalogue.js";
import type { Run } from "../library/catalogue/journal.js";
import type { Wanted } from "../library/keywords/write/plan.js";
import type { Api } from "./api.js";
import { forEach } from "./listing.js";
import type { Plan } from "./plan.js";
import { type AssetTag, tagValue } from "./record.js";
import type { TagTree } from "./tag-tree.js";
import { saveKeywords, type Task } from "./task.js";

type Step = { task: Task; keyword: AssetTag };

/** Asks Immich for changes. Each is in the journal before it is sent, and a failure becomes its task's `error`. */
export class Sender {
  constructor(
    private readonly catalogue: Catalogue,
    private readonly api: Api,
    private readonly tree: TagTree,
    private readonly run?: Run,
  ) {}

  /** New tags go on before old ones come off. */
  async send(due: readonly [Task, Plan][]): Promise<void> {
    const { tree, run } = this;
    for (const [task] of due) task.error = undefined;
    await tree.create(due.flatMap(([, { add }]) => add.map(tagValue)));
    await forEach(due, async ([task, { add }]) => {
      if (run && add.length > 0) await this.#add(task, add, run);
    });
    const removals = new Map<string, Step[]>();
    for (const [task, { remove }] of due) {
      // An asset keeps its old tags until it has the new ones.
      for (const keyword of task.error ? [] : remove) {
        const tagId = String(task.asset?.tags.find(({ value }) => value === tagValue(keyword))?.id);
        removals.set(tagId, [...(removals.get(tagId) ?? []), { task, keyword }]);
      }
    }
    for (const [tagId, steps] of removals) await this.#remove(tagId, steps);
  }

  /**
   * All of an asset's tags go in one request. After each request Immich writes a sidecar and later reads the tags back
   * from it, which wipes out whatever a second request added in between.
   */
  async #add(task: Task, wanted: readonly Wanted[], run: Run): Promise<void> {
    const { api, tree, catalogue } = this;
    const made = wanted.filter((each) => tree.idOf(tagValue(each)));
    const refused = wanted.find((each) => !made.includes(each));
    if (refused) task.error = tree.refusalOf(tagValue(refused));
    if (made.length === 0) return;
    const steps = made.map(({ tag, path, rooted }): Step => {
      return { task, keyword: { tag, path, rooted, run: run.id, values: { value: tagValue({ path }) } } };
    });
    await this.#attempt(steps, "adding", async (pendingState) => {
      const tagIds = made.map((each) => String(tree.idOf(tagValue(each))));
      const count = await api.tag(task.id, tagIds, pendingState.save);
      if (count === steps.length) return this.#mark(steps, "added");
      // What was there already may be the work of an attempt whose reply was lost.
      if (pendingState.isSaved) return;
      // Else the owner has just added one of them, or deleted a tag or the asset. The count does not say which.
      pendingState.save();
      const present = new Set((await api.asset(task.id))?.tags.map(({ value }) => value));
      const there = steps.filter(({ keyword }) => present.has(tagValue(keyword)));
      catalogue.database.transaction(() => {
        pendingState.takeBack();
        if (count > 0) this.#mark(there, there.length === count ? "added" : "doubtful");
      });
    });
  }

  async #remove(tagId: string, steps: readonly Step[]): Promise<void> {
    await this.#attempt(steps, "removing", async (pendingState) => {
      const ids = steps.map(({ task }) => task.id);
      const answers = new Map((await this.api.untag(tagId, ids, pendingState.save)).map((each) => [each.id, each]));
      const done = steps.filter(({ task, keyword }) => {
        const { success, error = "no answer" } = answers.get(task.id) ?? {};
        if (!success && error !== "not_found")
          task.error = { code: "IMMICH_REFUSED", message: `Immich kept "${tagValue(keyword)}": ${error}` };
        return success;
      });
      this.#mark(done, "removed");
    });
  }

  /** Enters an intent, and takes it back if the request fails in a way that cannot have changed anything. */
  async #attempt(
    steps: readonly Step[],
    intent: "adding" | "removing",
    request: (pendingState: { isSaved: boolean; save(): void; takeBack(): void }) => Promise<void>,
  ): Promise<void> {
    const { catalogue, api, run } = this;
    api.signal.throwIfAborted();
    const earlier = new Map(steps.map(({ task }) => [task, task.keywords]));
    const pendingState = {
      isSaved: false,
      save: () => {
        pendingState.isSaved = true;
      },
      takeBack: () => {
        for (const [task, keywords] of earlier) saveKeywords(catalogue, api, task, keywords);
      },
    };
    catalogue.database.durably(() => {
      if (run && intent === "adding") catalogue.journal.addRun(run);
      this.#mark(steps, intent);
    });
    for (const { task, keyword } of steps) task.asked.set(tagValue(keyword), intent);
    try {
      await request(pendingState);
    } catch (cause) {
      // A reply that made no sense may have been a success.
      if (!pendingState.isSaved && toErrorRecord(cause).code !== "IMMICH_REFUSED")
        catalogue.database.transaction(pendingState.takeBack);
      const error = await api.blame(cause);
      for (const { task } of steps) task.error = error;
    }
  }

  #mark(steps: readonly Step[], state: AssetTag["state"]): void {
    this.catalogue.database.transaction(() => {
      for (const { task, keyword } of steps) {
        const others = task.keywords.filter((each) => tagValue(each) !== tagValue(keyword));
        saveKeywords(this.catalogue, this.api, task, [...others, { ...keyword, state }]);
      }
    });
  }
}
