import { expect, test } from "vitest";
import { bagOf, conceptScorerOf, IDS } from "../../../test/support/small-world.js";

const read = async (bag) => (await conceptScorerOf()).score(bag);
const [ANIMAL, DOG, BEAGLE, APE] = ["animal", "dog", "beagle", "ape"].map((id) => IDS.indexOf(id));

test("evidence passes up to every ancestor, and neither down nor sideways", async () => {
  const [empty, beagle, dog] = await Promise.all([{}, { beagle: 9 }, { dog: 9 }].map((left) => read(bagOf({}, left))));
  const raised = ({ logits }) => IDS.filter((_, sense) => logits[sense] > empty.logits[sense]);
  expect(raised(beagle)).toEqual(["animal", "dog", "beagle"]);
  expect(raised(dog)).toEqual(["animal", "dog"]);
  for (const sense of [ANIMAL, DOG])
    expect([beagle.logits[sense], beagle.sources[sense]]).toEqual([beagle.logits[BEAGLE], BEAGLE]);
});

test.each([
  ["a person explains its region better", [{ ape: 9, man: 9.5 }], {}],
  ["or nearly as well", [{ ape: 9, baby: 8.7 }], {}],
  ["the animal clearly wins", [{ ape: 9, man: 8 }], { ape: 9 }],
  ["the person is elsewhere", [{ ape: 9 }, { man: 9.5 }], { ape: 9 }],
  ["it is also seen away from the person", [{ ape: 9, man: 9.5 }, { ape: 7 }], { ape: 7 }],
])("an animal's evidence, when %s", async (_, regions, left) => {
  const [seen, expected, alone] = await Promise.all([regions, [left], [{ ape: 9 }]].map((r) => read(bagOf({}, ...r))));
  for (const sense of [APE, ANIMAL]) expect(seen.logits[sense]).toBe(expected.logits[sense]);
  expect(seen.unguardedLogits.get(APE)).toBe(left.ape === 9 ? undefined : alone.logits[APE]);
});

test.each([
  [{ dog: 1 }, { prior: 4, animal: true, root: ANIMAL }],
  [
    { dog: 0.6, other: 0.8 },
    { prior: expect.closeTo(3, 4), animal: true },
  ],
  [
    { dog: 0.2, other: 1 },
    { prior: 2, animal: false, root: -1 },
  ],
  [{ beach: 1 }, { scene: true }],
  [{ beach: 0.6, other: 0.8 }, { scene: false }],
  [{ girl: 1 }, { person: true }],
])("an owner's word at %j takes on its neighbour's traits by degrees", async (mix, traits) => {
  expect((await conceptScorerOf([{ cup: 1 }, mix])).traits.at(-1)).toMatchObject(traits);
});
