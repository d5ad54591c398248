import fc from "fast-check";
import { expect, test } from "vitest";
import { Account } from "../../test/support/immich-account.js";
import { ROUTES } from "../../test/support/immich-routes.js";
import { listAssets } from "./listing.js";

async function listed(account, pageSize, between = () => {}) {
  const search = async (body) => {
    const { assets } = ROUTES["POST /search/metadata"].answer(account, { body });
    between(assets.items);
    return assets;
  };
  const ids = [];
  for await (const { id } of listAssets({ search }, { pageSize })) ids.push(id);
  return ids.sort();
}

test("every asset is listed once, whatever the size of a page and however many share a time", () => {
  const year = fc.constantFrom("0001", "1970", "2020", "2021", "9999");
  const fields = fc.record({ year, visibility: fc.constantFrom("timeline", "archive") });
  const property = fc.asyncProperty(
    fc.array(fields, { maxLength: 60, size: "max" }),
    fc.integer({ min: 1, max: 9 }),
    async (all, size) => {
      const account = new Account();
      for (const { year, visibility } of all)
        account.upload("", { visibility, fileCreatedAt: `${year}-01-01T00:00:00.000Z` });
      expect(await listed(account, size)).toEqual(account.assets.map(({ id }) => id));
    },
  );
  return fc.assert(property, { seed: 1, numRuns: 200 });
});

test("an asset that is deleted between two pages hides no other", async () => {
  const account = new Account();
  const ids = Array.from({ length: 20 }, () => account.upload("").id);
  expect(await listed(account, 3, () => account.delete(account.assets[0]))).toEqual(ids);
});

test("a list that never ends is refused", async () => {
  const search = async () => ({ items: [], nextPage: "2" });
  await expect(listAssets({ search }, {}).next()).rejects.toThrow("does not end");
});
