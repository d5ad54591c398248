// Peak memory of a warm run at two threads, as it goes. The folder's photos are repeated as often as needed.
import { execFileSync } from "node:child_process";
import { packagePath } from "../dist/base/files.js";
import { openTagger } from "../dist/index.js";

export default async function (paths, count = 1000) {
  // Converting the model is a first run's cost, so another process pays it.
  execFileSync(process.execPath, [packagePath("dist/cli/main.js"), "download"]);
  function* photos() {
    for (let index = 0; index < count; index++) yield paths[index % paths.length];
  }
  const tagger = await openTagger({ threads: 2 });
  const startMs = performance.now();
  let done = 0;
  for await (const result of tagger.tagMany(photos())) {
    if (result.status === "failed") throw new Error(`${result.path}: ${result.error.message}`);
    if (++done % 1000 > 0 && done < count) continue;
    const [peak, rate] = [(process.resourceUsage().maxRSS * 1024) / 1e6, (1000 * done) / (performance.now() - startMs)];
    console.log(`${done} photos: peak ${peak.toFixed(0)} MB, ${rate.toFixed(1)} photos a second`);
  }
  await tagger.close();
}
