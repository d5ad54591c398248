import { expect, test } from "vitest";
import { candidatesOf, reasonsOf } from "../../../test/support/candidates.js";
import { suppress } from "./suppression.js";

const wolf = (facts = {}) => ({ at: "dog", like: "dog", best: 5, ...facts });
const kind = (facts = {}) => ({ parent: "dog", at: "dog", like: "dog", best: 7, ...facts });

test.each([
  ["a look-alike in the same place is outdone", { dog: {}, wolf: wolf() }, { wolf: "outdone dog" }],
  ["one elsewhere is not", { dog: {}, wolf: wolf({ at: "wolf" }) }, {}],
  ["nor is an unlike word", { dog: {}, collar: { at: "dog", best: 5 } }, {}],
  ["nor a person beside a thing", { dog: {}, walker: wolf({ person: true }) }, {}],
  ["nor a scene around it", { dog: {}, kennel: wolf({ scene: true }) }, {}],
  ["a much less likely word displaces nothing", { dog: { logit: 1 }, wolf: wolf() }, {}],
  ["nor does a dull one", { dog: { dull: true }, wolf: wolf() }, {}],
  ["a rare word must win clearly", { dog: {}, toy: wolf({ best: 6.5, prior: 1 }) }, { toy: "outdone dog" }],
  ["a rare animal need not", { dog: {}, wolf: wolf({ best: 6.5, prior: 1, animal: true }) }, { dog: "outdone wolf" }],
  ["a tie with an unlisted sibling", { dog: {}, pug: kind(), boxer: kind({ logit: -1 }) }, { pug: "unsure boxer" }],
  ["a common kind ignores rarer siblings", { dog: {}, pug: kind({ prior: 4 }), boxer: kind({ logit: -1 }) }, {}],
  ["a tie with no parent to say", { dog: { logit: -1 }, pug: kind(), boxer: kind({ logit: -1 }) }, {}],
  ["a parent that fits better", { dog: {}, pug: kind({ best: 5 }) }, { pug: "unsure dog" }],
  ["a much likelier parent", { dog: {}, pug: kind({ logit: 0.5 }) }, { pug: "unsure dog" }],
  [
    "a weak species as the subject",
    { dog: { whole: 5 }, pug: kind({ whole: 5, animal: true }) },
    { pug: "unsure dog" },
  ],
  ["a strong one", { dog: { whole: 5 }, pug: kind({ whole: 6, animal: true }) }, {}],
  [
    "a word printed on a page",
    { receipt: { text: true, scene: true, whole: 6 }, milk: { whole: 3 } },
    { milk: "outdone receipt" },
  ],
  [
    "a screen on a desk",
    { desk: { whole: 6 }, screenshot: { text: true, scene: true, whole: 4 }, cup: {} },
    { screenshot: "outdone desk" },
  ],
  ["a trained kind is not judged by its fit", { dog: {}, pug: kind({ best: 1, isTrained: true }) }, {}],
])("%s", (_, words, reasons) => {
  const { shortlist, siblingsOf, hierarchy } = candidatesOf(words);
  expect(reasonsOf(suppress(shortlist, siblingsOf, hierarchy))).toEqual(reasons);
});

test("a trained kind with a small share of its parent's confidence gives way", () => {
  const { all, siblingsOf, hierarchy } = candidatesOf({ dog: {}, pug: kind({ logit: -1, isTrained: true }) });
  expect(reasonsOf(suppress(all, siblingsOf, hierarchy))).toEqual({ pug: "unsure dog" });
});
