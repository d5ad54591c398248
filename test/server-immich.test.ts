import { expect, onTestFinished, test } from "vitest";
import { tagImmich } from "../src/immich/index.js";
import { immichWorld, KEY, serveImmich } from "./support/immich.js";
import { blocks } from "./support/library.js";
import { inspectPicture } from "./support/pictures.js";
import { tinyServer } from "./support/server.js";

test("Immich's photos are shown and its runs undone, and its key goes to no other server", async () => {
  const { library, options, run, actual } = await immichWorld(2);
  const written = await run();
  const server = await tinyServer({ catalogue: (await library.status()).catalogue, immich: { apiKey: KEY } });
  onTestFinished(() => server.close());
  const [photo] = (await server.get("/api/photos")).photos;
  const preview = await server.get(`/api/photos/${photo.id}/preview`);
  expect(await inspectPicture(preview)).toMatchObject({ width: 1600, height: 1200 });

  const undone = await server.job({ type: "undo", run: written.run });
  expect(undone).toMatchObject({ state: "done", report: { updated: 2, withdrawn: written.added } });
  expect(undone.files).toHaveLength(2);
  expect(Object.values(actual()).flat()).toEqual([]);

  const other = Object.assign(await serveImmich(), { keys: { theirs: ["all"] } });
  other.upload(await blocks(9));
  await tagImmich(library, { ...options, url: other.url, apiKey: "theirs" });
  const { photos } = await server.get("/api/photos");
  const foreign = photos.find(({ source }) => source.location === other.url);
  expect(await server.outcome("GET", `/api/photos/${foreign.id}/preview`)).toBe("502 IMMICH_UNAUTHORIZED");
  expect(other.calls.map(({ key }) => key)).not.toContain(KEY);
});
