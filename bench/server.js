// Uploads of FOLDER's photos by 32 clients, beside `fewtags tag` on the same photos. More arguments go to both
// commands, after the number of photos in a round: npm run bench -- server FOLDER 300 --threads 2
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { Agent, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { packagePath } from "../dist/base/files.js";
import { range } from "../dist/base/math/vectors.js";
import { median } from "./race.js";

const [CLIENTS, ROUNDS, HEALTH_EVERY_MS, SMALL_QUEUE] = [32, 3, 50, 8];
const agent = new Agent({ keepAlive: true });

function fewtags(...args) {
  const child = spawn(process.execPath, [packagePath("dist/cli/main.js"), ...args], { stdio: ["ignore", "pipe", 2] });
  process.on("exit", () => child.kill());
  return { child, exit: once(child, "exit"), lines: createInterface(child.stdout) };
}

/** Photos a second, from the times at which they were done. The first tenth, with the start-up, is left out. */
function rateOf(times) {
  const first = Math.floor(times.length / 10);
  return (1000 * (times.length - 1 - first)) / (times.at(-1) - times[first]);
}

async function commandRate(paths, flags) {
  const { lines, exit } = fewtags("tag", "--json", ...flags, ...paths);
  const times = [];
  for await (const _ of lines) times.push(performance.now());
  await exit;
  return rateOf(times);
}

async function ask(url, body) {
  const [response] = await once(request(url, { method: body ? "POST" : "GET", agent }).end(body), "response");
  await text(response);
  return response;
}

let sent = 0;

/** Each client sends its next photo when it has an answer, and after a 429 waits as it is told to. */
async function uploadRate(url, paths, { outcomes, healthMs }) {
  const [left, times] = [[...paths], []];
  async function client() {
    for (let path = left.shift(); path; path = left.shift()) {
      // Bytes after its end make each upload new to the server, which would remember its encoding.
      const body = Buffer.concat([await readFile(path), Buffer.from(`${sent++}`)]);
      for (;;) {
        const { statusCode, headers } = await ask(`${url}/api/tag`, body).catch(({ code }) => ({ statusCode: code }));
        outcomes[statusCode] = (outcomes[statusCode] ?? 0) + 1;
        if (statusCode === 200) times.push(performance.now());
        if (statusCode !== 429) break;
        await setTimeout(1000 * headers["retry-after"]);
      }
    }
  }
  // On a timer, so that a stall counts for every check that it holds up.
  const checks = [];
  const timer = setInterval(() => {
    const startMs = performance.now();
    checks.push(ask(`${url}/health`).then(() => healthMs.push(performance.now() - startMs)));
  }, HEALTH_EVERY_MS);
  await Promise.all(range(CLIENTS).map(client));
  clearInterval(timer);
  await Promise.all(checks);
  return rateOf(times);
}

async function withServer(flags, work) {
  const folder = mkdtempSync(join(tmpdir(), "fewtags-"));
  const { child, exit, lines } = fewtags("serve", "--port", "0", "--catalogue", join(folder, "c.sqlite"), ...flags);
  const [url] = /http\S+/.exec(await once(lines, "line"));
  const tally = { outcomes: {}, healthMs: [] };
  const megabytes = () => (Number(execFileSync("ps", ["-o", "rss=", "-p", `${child.pid}`])) * 1024) / 1e6;
  await work((paths) => uploadRate(url, paths, tally), megabytes);
  child.kill();
  await exit;
  rmSync(folder, { recursive: true });
  const sorted = tally.healthMs.sort((a, b) => a - b);
  const [middle, high, top] = [0.5, 0.99, 1].map((share) => sorted[Math.ceil(share * sorted.length) - 1].toFixed(1));
  console.log(`  /health, ${sorted.length} times: median ${middle} ms, 99th percentile ${high} ms, slowest ${top} ms`);
  console.log(`  replies, by status: ${JSON.stringify(tally.outcomes)}`);
}

export default async function (found, count = 300, ...flags) {
  const paths = range(Number(count)).map((at) => found[at % found.length]);
  console.log(`${CLIENTS} clients, ${paths.length} photos a round`);
  await withServer(flags, async (upload, megabytes) => {
    const ratios = [];
    for (const _ of range(ROUNDS)) {
      const [own, served] = [await commandRate(paths, flags), await upload(paths)];
      ratios.push(served / own);
      const rates = `command line ${own.toFixed(2)} photos/s, uploads ${served.toFixed(2)}`;
      console.log(`  ${rates}; the server then holds ${megabytes().toFixed(0)} MB`);
    }
    console.log(`  uploads / command line: median ${(100 * median(ratios)).toFixed(0)}%`);
  });
  console.log(`with --queue ${SMALL_QUEUE}`);
  await withServer([...flags, "--queue", `${SMALL_QUEUE}`], async (upload) =>
    console.log(`  uploads ${(await upload(paths)).toFixed(2)} photos/s`),
  );
  agent.destroy();
}
