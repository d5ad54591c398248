import { getEventListeners } from "node:events";
import { setImmediate as turn } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { abortable, Limiter, mapAhead, Pending } from "./concurrency.js";

const never = new Promise(() => {});
const turns = async (count) => {
  for (let i = 0; i < count; i++) await turn();
};
const durations = fc.array(fc.nat(4), { maxLength: 12 });

test("a limiter starts jobs in order, fills its size and no more, and outlives failures", async () => {
  const property = fc.asyncProperty(fc.integer({ min: 1, max: 4 }), durations, async (size, jobs) => {
    const limiter = new Limiter(size);
    const started = [];
    let [busy, most] = [0, 0];
    const run = (duration, index) =>
      limiter.run(async () => {
        started.push(index);
        most = Math.max(most, ++busy);
        await turns(duration);
        busy--;
        if (duration === 2) throw new Error("failed");
      });
    const results = await Promise.allSettled(jobs.map(run));
    expect(results.map(({ status }) => status === "rejected")).toEqual(jobs.map((duration) => duration === 2));
    expect(started).toEqual([...jobs.keys()]);
    expect(most).toBe(Math.min(size, jobs.length));
  });
  await fc.assert(property, { seed: 1 });
});

test("a limiter passes over a job that was aborted while it waited", async () => {
  const [limiter, controller] = [new Limiter(1), new AbortController()];
  const jobs = [limiter.run(turn), limiter.run(() => never, controller.signal), limiter.run(async () => "last")];
  controller.abort("stop");
  expect(await Promise.allSettled(jobs)).toMatchObject([{}, { reason: "stop" }, { value: "last" }]);
});

test("Pending waits for failed work, and for work added meanwhile", async () => {
  const pending = new Pending();
  let done = false;
  pending.add(Promise.reject(new Error("failed")));
  pending.add(turn().then(() => void pending.add(turns(2).then(() => (done = true)))));
  await pending.settled();
  expect(done).toBe(true);
});

test("abortable rejects without waiting for the work, and leaves no listener after it", async () => {
  const controller = new AbortController();
  expect(await abortable(Promise.resolve(1), controller.signal)).toBe(1);
  await turn();
  expect(getEventListeners(controller.signal, "abort")).toEqual([]);
  const waiting = abortable(never, controller.signal);
  controller.abort("stop");
  await expect(waiting).rejects.toBe("stop");
  await expect(abortable(never, controller.signal)).rejects.toBe("stop");
});

test("mapAhead keeps order, and takes no more than it may", async () => {
  const property = fc.asyncProperty(fc.integer({ min: 1, max: 4 }), durations, async (ahead, jobs) => {
    let taken = 0;
    const results = [];
    const map = async ([index, duration]) => {
      taken++;
      await turns(duration);
      return index;
    };
    for await (const index of mapAhead(jobs.entries(), ahead, map)) {
      await turn();
      results.push(index);
      expect(taken).toBe(Math.min(results.length + ahead, jobs.length));
    }
    expect(results).toEqual([...jobs.keys()]);
  });
  await fc.assert(property, { seed: 1 });
});

test("mapAhead gives a result while its source waits, and can be left then", async () => {
  async function* source() {
    yield 1;
    await never;
  }
  const results = mapAhead(source(), 3, async (item) => item * 2);
  expect(await results.next()).toEqual({ done: false, value: 2 });
  expect(await results.return()).toMatchObject({ done: true });
});

test("mapAhead throws a failure in its turn, and closes its source", async () => {
  let closed = false;
  function* source() {
    try {
      for (let i = 0; ; i++) yield i;
    } finally {
      closed = true;
    }
  }
  const results = mapAhead(source(), 3, (item) => (item === 1 ? Promise.reject("failed") : turn(item)));
  expect((await results.next()).value).toBe(0);
  await expect(results.next()).rejects.toBe("failed");
  await turn();
  expect(closed).toBe(true);
});
