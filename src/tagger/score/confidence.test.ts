import { expect, test } from "vitest";
import { DEFAULT_TUNING } from "../model/profile.js";
import { areaBonuses, evidenceOf, logitOf, priorLogit } from "./confidence.js";

const { calibration } = DEFAULT_TUNING;
const FACTS = { prior: 3, distinctness: 1, scene: false };
const evidence = (scores, bonuses, facts = {}) =>
  evidenceOf(Float32Array.from(scores), Float32Array.from(bonuses), { ...FACTS, ...facts });

test.each([
  [[1, 5, 6], [0, 0], {}, { whole: 1, best: 6, subject: 0, vagueness: 0, prior: 3, everyday: 0 }],
  [[1, 5, 6], [0.5, -1], {}, { best: 5.5 }],
  [[6, -2, -3], [0, 0], {}, { best: -2, subject: 2 }],
  [[1, 9], [0], { scene: true }, { best: 4.5 }],
  [[2], [], {}, { best: 2 }],
  [[2], [], { prior: 5, distinctness: 0.75 }, { everyday: 1, vagueness: expect.closeTo(0.2) }],
])("the evidence in scores %j with bonuses %j and %j", (scores, bonuses, facts, expected) => {
  expect(evidence(scores, bonuses, facts)).toMatchObject(expected);
});

test("a region gains for each doubling of its area, from nothing at the mean size", () => {
  const [small, , usual, large] = areaBonuses({ regions: 4, owners: Uint8Array.of(0, 1, 2, 2, 3, 3, 3, 3) });
  expect([usual, small + large]).toEqual([0, expect.closeTo(0)]);
  expect(large).toBeGreaterThan(0);
});

test.each(Object.entries(calibration.weights))("%s counts by its fitted weight", (name, weight) => {
  const usual = evidence([2, 3], [0]);
  expect(logitOf({ ...usual, [name]: usual[name] + 1 }, calibration) - logitOf(usual, calibration)).toBeCloseTo(
    weight,
    9,
  );
});

test("with nothing seen, even the commonest word is unlikely", () => {
  expect(priorLogit({ ...FACTS, prior: 5 }, calibration)).toBeLessThan(-3);
  expect(priorLogit(FACTS, calibration)).toBe(logitOf(evidence([0, 0], [0]), calibration));
});
