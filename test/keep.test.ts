// Random sequences of what an owner does, against a model of what they meant. FEWTAGS_STEPS sets how many steps in
// all, and FEWTAGS_SEED the first sequence's seed. A planted embedding stands in for each picture's.
import { join } from "node:path";
import { afterAll, test, vi } from "vitest";
import { digestOf } from "../src/base/digest.js";
import { gaussians, seededRandom } from "../src/base/math/random.js";
import { normalise, range } from "../src/base/math/vectors.js";
import { Library } from "../src/library/library.js";
import { decodePhoto } from "../src/tagger/decode/decode.js";
import { serialiseBag } from "../src/tagger/encode/bag.js";
import { Engine } from "../src/tagger/engine.js";
import { blocks } from "./support/library.js";
import { ACTS, Owner, WORDS } from "./support/owner.js";
import { TINY } from "./support/tiny-model.js";
import { scratch, tiny } from "./support/workspace.js";

const STEPS = Number(process.env.FEWTAGS_STEPS ?? 200);
const FIRST_SEED = Number(process.env.FEWTAGS_SEED ?? 0);
const LENGTH = 40;

/** A kill is work that hangs for ever around a step that touches the disk, so that nothing is cleaned up. */
const disk = vi.hoisted(() => ({ step: () => {} }));
vi.mock("../src/base/exif/replace.js", async (original) => {
  const real = await original();
  const around =
    (work) =>
    async (...args) => {
      await disk.step();
      const result = await work(...args);
      await disk.step();
      return result;
    };
  return { ...real, replace: around(real.replace), finishDraft: around(real.finishDraft) };
});
// A process that is killed lets go of the lock.
vi.mock("../src/library/catalogue/lock.js", async (original) => ({
  ...(await original()),
  withLock: (_path, work) => work(),
}));

const machine = { ...tiny, precision: "fp32", threads: 1 };
const bags = new Map();
const engine = await Engine.open(machine);
engine.encode = async ({ data }) => bags.get(digestOf([...data]));
afterAll(() => engine.close());

test.for(range(Math.ceil(STEPS / LENGTH)).map((at) => FIRST_SEED + at))(
  "sequence %i loses no keyword or verdict, changes nothing excluded, and is undone to the byte",
  { timeout: 300_000 },
  async (seed) => {
    const [root, random] = [scratch(), seededRandom(seed)];
    const paint = async (parent) => {
      const bytes = await blocks(Math.floor(random() * 2 ** 31));
      const noise = normalise(gaussians(random, TINY.width));
      const look = parent ? normalise(parent.map((value, at) => value + 0.2 * noise[at])) : noise;
      const bag = {
        grid: 1,
        dim: TINY.width,
        regions: 1,
        instances: Float32Array.of(...look, ...look),
        owners: new Uint8Array(1),
      };
      bags.set(digestOf([...(await decodePhoto(bytes, engine.size)).pixels.data]), serialiseBag(bag));
      return { bytes, look };
    };
    const killing = (work) =>
      new Promise((resolve, reject) => {
        let left = Math.floor(random() * 8);
        disk.step = () => (left-- === 0 ? new Promise(() => resolve(false)) : undefined);
        work().then(() => resolve(true), reject);
      }).finally(() => Object.assign(disk, { step() {} }));
    const settings = { tags: WORDS, minConfidence: 0, limit: WORDS.length, select: "top" };
    const library = await Library.open(
      { ...machine, ...settings, catalogue: join(root, "catalogue.sqlite") },
      async () => engine,
    );
    const owner = new Owner({ library, root, random, paint, killing });
    const acts = Object.entries(ACTS).flatMap(([act, weight]) => Array(weight).fill(act));
    const done = [];
    try {
      await owner.begin();
      for (const at of range(LENGTH + 1)) {
        const act = at < LENGTH ? owner.pick(acts) : "undo";
        done.push(act);
        await owner[act]();
        done.push(`${done.pop()}: ${owner.describe()}`);
        await owner.check();
      }
    } catch (error) {
      error.message += `\n${done.join("\n")}\n${owner.describe()}`;
      throw error;
    } finally {
      // Closing the library would wait for the work that was killed.
      await library.job(undefined, async ({ catalogue }) => catalogue.close());
    }
  },
);
