import { execFile } from "node:child_process";
import { relative } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { failure, scratchFile } from "../../../test/support/files.js";
import { packagePath } from "../files.js";
import { Subprocess } from "./subprocess.js";
import { WorkerThread } from "./worker-thread.js";

const urlOf = (file) => JSON.stringify(pathToFileURL(packagePath(`dist/base/${file}`)));
const SOURCE = `
  import { setTimeout } from "node:timers/promises";
  import { isMainThread, workerData } from "node:worker_threads";
  import { FewtagsError } from ${urlOf("errors.js")};
  import { emit, serve } from ${urlOf("rpc/serve.js")};
  if (!isMainThread) emit(workerData);
  await setTimeout(20);
  let busy = 0;
  serve({
    echo: (value) => value,
    async overlap() { const seen = ++busy; await setTimeout(20); busy--; return seen; },
    refuse() { throw new FewtagsError("OFFLINE", "no network"); },
    slip() { throw new TypeError("a slip"); },
    uncloneable: () => () => {},
    crash() { if (isMainThread) console.error("last words"); process.exit(3); },
    hang: () => new Promise(() => {}),
    close: () => emit("closed"),
  });`;
const script = () => relative(packagePath("dist"), scratchFile("served.mjs", SOURCE));

function closing(peer) {
  onTestFinished(() => peer.close());
  return peer;
}
const thread = (options) => closing(new WorkerThread(script(), options));
const errorFor = (ending) => ({ code: "DEVICE_FAILED", message: JSON.stringify(ending) });
const subprocess = () => closing(new Subprocess(script(), { log: "stderr", errorFor }));

test("errors keep their codes and messages, and cost only their own call", async () => {
  const [worker, child] = [thread(), subprocess()];
  for (const call of [(...args) => worker.call(...args), (...args) => child.callWithin(60_000, ...args)]) {
    await expect(call("refuse")).rejects.toEqual(failure("OFFLINE", "no network"));
    await expect(call("slip")).rejects.toEqual(failure("INTERNAL", "a slip"));
    await expect(call("uncloneable")).rejects.toEqual(failure("INTERNAL", "could not be cloned"));
    await expect(call("echo", () => {})).rejects.toThrow("could not be cloned");
    expect(await call("echo", Float32Array.of(1, 2))).toEqual(Float32Array.of(1, 2));
  }
});

test("a thread closes after its calls, which overlap unless it is serial, and its events are all heard", async () => {
  for (const serial of [false, true]) {
    const events = [];
    const worker = thread({ serial, data: "started", onEvent: (event) => events.push(event) });
    const calls = Promise.all([worker.call("overlap"), worker.call("overlap")]);
    await worker.close();
    expect([await calls, events]).toEqual([serial ? [1, 1] : [1, 2], ["started", "closed"]]);
    await expect(worker.call("echo")).rejects.toEqual(failure("INTERNAL", "it was closed"));
  }
});

test("only whole buffers are moved, and only if that was asked for", async () => {
  const [whole, part, kept] = [new Uint8Array(4), new Uint8Array(8).subarray(4), new Uint8Array(4)];
  expect(await thread({ transfer: true }).call("echo", whole, part)).toHaveLength(4);
  await thread().call("echo", kept);
  expect([whole.length, part.length, kept.length]).toEqual([0, 4, 4]);
});

test("a thread's death fails the calls that it was sent, and the next call starts another", async () => {
  const worker = thread();
  const calls = await Promise.allSettled([worker.call("hang"), worker.call("crash")]);
  for (const { reason } of calls) expect(reason).toEqual(failure("INTERNAL", "a worker thread stopped"));
  expect(await worker.call("echo", 1)).toBe(1);
});

test("a process says how it ended, to that call and to later ones", async () => {
  const [crashed, hung, closed] = [subprocess(), subprocess(), subprocess()];
  await expect(crashed.callWithin(60_000, "crash")).rejects.toEqual(failure("DEVICE_FAILED", '"status":3'));
  expect([crashed.log, crashed.isAlive]).toEqual(["last words\n", false]);
  await expect(hung.callWithin(50, "hang")).rejects.toEqual(failure("DEVICE_FAILED", '"seconds":0.05'));
  await hung.close();
  await expect(hung.callWithin(50, "echo")).rejects.toEqual(failure("DEVICE_FAILED", "timeout"));
  const [{ reason }] = await Promise.allSettled([closed.callWithin(60_000, "hang"), closed.close()]);
  expect(reason).toEqual(failure("DEVICE_FAILED", "closed"));
});

test("a host waits for its calls, and then exits without closing anything", async () => {
  const path = JSON.stringify(script());
  const host = `
    import { Subprocess } from ${urlOf("rpc/subprocess.js")};
    import { WorkerThread } from ${urlOf("rpc/worker-thread.js")};
    const worker = new WorkerThread(${path}, { serial: true });
    const child = new Subprocess(${path}, { log: "stderr", errorFor: () => ({}) });
    const results = [await worker.call("overlap"), await child.callWithin(60000, "overlap"), await worker.call("overlap")];
    console.log(results.join());`;
  const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", host]);
  expect(stdout).toBe("1,1,1\n");
});
