import { expect, test } from "vitest";
import { bagOf, IDS, tagged } from "../../test/support/small-world.js";

const photo = bagOf({ beagle: 4, beach: 5, cup: 1 }, { beagle: 9, beach: 8 }, { cup: 9.5, ape: 9, man: 9.2 });
const namesOf = ({ tags }) => tags.map(({ name, parents }) => [name, ...parents].join(" < "));

test.each([
  [["animal", "dog", "beagle"], {}, ["beagle < dog < animal"]],
  [["animal", "dog"], {}, ["dog < animal"]],
  [["animal", "dog"], { select: "sample" }, ["dog < animal"]],
  [["animal", "dog", "ape"], { select: "top" }, ["animal", "dog < animal"]],
  [["animal", { id: "dog", blocked: true }], {}, ["animal"]],
  [["pets", { id: "dog", parent: 0 }], { select: "top" }, ["pets", "dog < pets"]],
  [["ape", "woman"], {}, []],
])("among %j with %j", async (words, request, said) => {
  expect(namesOf(await tagged(photo, words, request))).toEqual(said);
});

test("a word's confidence is the same alone as among all the others", async () => {
  const { confidences } = await tagged(photo, IDS, { scores: true });
  for (const [index, id] of IDS.entries())
    expect((await tagged(photo, [id], { scores: true })).confidences[0]).toBe(confidences[index]);
});

test("a parent is found where its kind was seen, and a scene has no box", async () => {
  const words = ["animal", "pets", { id: "beagle", parent: 1 }, "beach", "cup"];
  const { locations } = await tagged(photo, words, { locate: [0, 1, 3, 4] });
  const sides = locations.map(
    ({ box }) => box && (box[0] + box[2] <= 0.55 ? "left" : box[0] >= 0.45 ? "right" : "both"),
  );
  expect(sides).toEqual(["left", "left", null, "right"]);
});

test("the explanation gives each word its true verdict, and its scores", async () => {
  const bag = bagOf({ beagle: 5, beach: 4, cup: 4, ape: 4 }, { beagle: 9, beach: 8 }, { cup: 9, ape: 9, man: 9.2 });
  const words = ["dog", "beagle", "beach", "ape", "woman", { id: "cup", blocked: true }];
  const { shortlist } = await tagged(bag, words, { explain: true, limit: 1 });
  expect(Object.fromEntries(shortlist.map((row) => [row.id, row]))).toMatchObject({
    beagle: { outcome: "kept", whole: 5, bestRegion: expect.closeTo(9) },
    dog: { outcome: "same-path", because: "beagle" },
    beach: { outcome: "limit" },
    ape: { outcome: "person" },
    woman: { outcome: "unlikely" },
    cup: { outcome: "blocked" },
  });
});
