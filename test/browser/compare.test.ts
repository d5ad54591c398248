import { expect, test } from "vitest";
import { audit, button, indexed, KEYWORD, PHONE, serve, visit } from "./visit.js";

test("votes are blind, are kept for each voter, and are reported with the majority's choice", async () => {
  const { catalogue, library, photos } = await indexed(4, { limit: 4 });
  await library.review(
    (await photos()).map(({ id }) => id),
    { accept: ["beach"] },
  );
  const server = await serve(catalogue);
  const page = await visit(server, "#/compare?show=report");
  await page.getByRole("link", { name: "Start voting" }).click();

  /** Votes on every pair, for the longer list or the shorter. Top-k's has all four words, so it is the longer. */
  const voteAs = async (page, name, prefers) => {
    await page.getByLabel("Your name").fill(name);
    await page.keyboard.press("Enter");
    for (let votes = 0; ; votes++) {
      await page.getByText(new RegExp(`^${votes} votes? by `)).waitFor();
      const lists = await page.locator(".choice").allInnerTexts();
      if (lists.length === 0) return votes;
      expect(await page.locator(".ballot").innerHTML()).not.toMatch(/diverse|top-k/i);
      expect(lists.join()).toContain(KEYWORD);
      if (votes === 0 && name !== "second") await audit(page);
      const [left, right] = lists.map((list) => list.split("\n").length);
      await page.keyboard.press(left > right === (prefers === "longer") ? "1" : "2");
    }
  };
  const pairs = await voteAs(page, "<b>first</b>", "shorter");
  expect(pairs).toBeGreaterThan(0);
  await button(page, "Change voter").click();
  expect(await voteAs(page, "second", "shorter")).toBe(pairs);
  const phone = await visit(server, "#/compare", PHONE);
  expect(await voteAs(phone, "third", "longer")).toBe(pairs);

  await phone.getByRole("link", { name: "See the report" }).tap();
  await phone.getByText(`${3 * pairs} votes on`).waitFor();
  const itemsOf = (name) => phone.getByRole("list", { name }).getByRole("listitem").allTextContents();
  expect(await itemsOf("The majority's choice")).toEqual([
    expect.stringMatching(`^Diverse 100% ${pairs} photo`),
    "Plain top-k 0% 0 photos",
    "Neither 0% 0 photos",
  ]);
  expect((await itemsOf("Voters")).sort()).toEqual(
    ["<b>first</b>", "second", "third"].map((name) => expect.stringMatching(`^${name} ${pairs} vote`)),
  );
  const { agreement } = await (await fetch(`${server.url}/api/study/report`)).json();
  for (const [name, { agreed, pairs }] of [
    ["Semantic F1", agreement.semanticF1],
    ["Ordinary F1", agreement.ordinaryF1],
  ]) {
    expect(await phone.getByRole("row", { name }).textContent()).toContain(`(${agreed} of ${pairs})`);
  }
  await audit(phone);
});
