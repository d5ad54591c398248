import type { Catalogue } from "../library/catalogue/catalogue.js";
import { IMMICH, rootsOf } from "../library/sources/assets.js";
import { keyOf } from "../tagger/vocabulary/words.js";
import { Api } from "./api.js";
import { listAssets } from "./listing.js";
import { type ImmichUndoOptions, permissionsFor } from "./options.js";
import { isRemovable } from "./plan.js";
import { type AssetTag, entryOf, isWithdrawn, saveEntry, tagValue } from "./record.js";
import { findSource } from "./source.js";
import { TagTree } from "./tag-tree.js";
import type { Target } from "./task.js";
import type { ImmichUndoReport } from "./types.js";
import { Writer } from "./writer.js";

/** Takes our tags off an account's assets, by the journal alone. The caller holds the catalogue's lock. */
export async function undo(catalogue: Catalogue, options: ImmichUndoOptions): Promise<ImmichUndoReport> {
  const { url, apiKey, timeoutMs, retryDelayMs, signal, pageSize, run, dryRun } = options;
  const { journal, database } = catalogue;
  if (run) journal.checkRun(run);
  const names = options.tag && new Set(options.tag.map(keyOf));
  const isChosen = ({ tag, path, ...keyword }: AssetTag) =>
    (!run || keyword.run === run) &&
    (!names ||
      [tag.id, tag.name, path[path.length - 1], path.join("|"), tagValue({ path })].some((n) => names.has(keyOf(n))));

  const api = await Api.connect(
    url,
    { apiKey, timeoutMs, retryDelayMs, signal },
    permissionsFor(options, ["tag.asset"]),
  );
  const members = new Set<string>();
  if (options.album !== undefined)
    for await (const { id } of listAssets(api, { albumIds: [await api.album(options.album)], pageSize }))
      members.add(id);
  const places = database.tuples<[string]>(
    "place",
    "(SELECT DISTINCT place FROM journal WHERE kind = ? AND record ->> 'account' = ?)",
    IMMICH,
    api.account,
  );
  const targets = places.flatMap(([id]): Target[] => {
    const entry = options.album === undefined || members.has(id) ? entryOf(catalogue, id) : undefined;
    return entry?.record.keywords.some(isChosen) ? [{ id, fingerprint: entry.fingerprint }] : [];
  });

  const writer = new Writer(catalogue, api, await TagTree.read(api), {
    ...options,
    run: undefined,
    source: findSource(catalogue, api),
    roots: rootsOf(catalogue),
    plan: (_target, _present, ours) => ({
      add: [],
      remove: ours.filter((each) => isChosen(each) && isRemovable(each)),
    }),
  });
  await writer.write(targets);

  let [doubtful, skipped] = [0, 0];
  database.transaction(() => {
    for (const { id } of targets) {
      const entry = entryOf(catalogue, id);
      if (writer.gone.has(id) && entry?.record.keywords.some((each) => isChosen(each) && !isWithdrawn(each))) skipped++;
      if (!entry || writer.gone.has(id)) continue;
      // What had gone already is undone too, so that a later run starts afresh.
      const keywords = entry.record.keywords.filter(
        (keyword) => !keyword.gone || isWithdrawn(keyword) || !isChosen(keyword),
      );
      doubtful += keywords.filter((keyword) => keyword.state === "doubtful" && isChosen(keyword)).length;
      if (!dryRun) saveEntry(catalogue, { ...entry, record: { ...entry.record, keywords } });
    }
  });
  const { added: _, ...counts } = writer.counts;
  return { ...counts, skipped, doubtful };
}
