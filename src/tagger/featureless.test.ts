import { expect, test } from "vitest";
import { seededRandom } from "../math/random.js";
import { detailOf, limitIfFeatureless } from "./featureless.js";
import { requestOf } from "./request.js";

const random = seededRandom(1);

test.each([
  ["noise", () => 180 + 30 * random(), "diverse", 1],
  ["a vignette", (x, y) => 220 - ((x - 112) ** 2 + (y - 112) ** 2) / 400, "sample", 1],
  ["noise", () => 180 + 30 * random(), "top", 7],
  ["a speck in the last corner", (x, y) => (x > 219 && y > 219 ? 100 : 200), "diverse", 7],
  ["a faint horizon in one channel", (_, y, channel) => (y < 112 && channel === 2 ? 215 : 200), "diverse", 7],
])("%s %#", (_, levelAt, select, limit) => {
  const data = new Uint8Array(224 * 224 * 3).map((_, i) => levelAt((i / 3) % 224, i / 3 / 224, i % 3));
  const photo = { detail: detailOf({ pixels: { size: 224, data }, blank: false }), warnings: [] };
  const warnings = limit === 1 ? [expect.stringContaining("no detail")] : [];
  expect(limitIfFeatureless(requestOf({ select }), photo)).toMatchObject({ request: { limit }, warnings });
});
