import { expect, test } from "vitest";
import { audit, button, indexed, KEYWORD, PHONE, serve, visit } from "./visit.js";

test("votes are blind, are kept for each voter, and are reported with the majority's choice", async () => {
  const { catalogue, library, photos } = await indexed(4, { limit: 3 });
  // The catalogue holds the diverse lists. Once they are accepted they are the truth too, so F1 must prefer them.
  const diverse = new Map((await photos()).map(({ id, tags }) => [id, tags.map(({ name }) => name)]));
  for (const [id, accept] of diverse) await library.review([id], { accept });
  const server = await serve(catalogue);
  const page = await visit(server, "#/compare?show=report");
  await page.getByRole("link", { name: "Start voting" }).click();

  const voteAs = async (page, name, likesDiverse) => {
    await page.getByLabel("Your name").fill(name);
    await page.keyboard.press("Enter");
    for (let votes = 0; ; votes++) {
      await page.getByText(new RegExp(`^${votes} votes? by `)).waitFor();
      const lists = await page.locator(".choice").allInnerTexts();
      if (lists.length === 0) return votes;
      expect(await page.locator(".ballot").innerHTML()).not.toMatch(/diverse|top-k/i);
      expect(lists.join()).toContain(KEYWORD);
      if (votes === 0 && name !== "second") await audit(page);
      const id = Number(/photos\/(\d+)/.exec(await page.locator(".frame img").getAttribute("src"))[1]);
      const isDiverse = lists.map((list) => `${list.split("\n").slice(1).sort()}` === `${diverse.get(id).toSorted()}`);
      expect(isDiverse).toContain(true);
      await page.keyboard.press(`${1 + isDiverse.indexOf(likesDiverse)}`);
    }
  };
  const pairs = await voteAs(page, "<b>first</b>", true);
  expect(pairs).toBeGreaterThan(0);
  await button(page, "Change voter").click();
  expect(await voteAs(page, "second", true)).toBe(pairs);
  const phone = await visit(server, "#/compare", PHONE);
  expect(await voteAs(phone, "third", false)).toBe(pairs);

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
  const shareOf = (name) => phone.getByRole("row", { name }).getByRole("cell").first().textContent();
  expect(await shareOf("Ordinary F1")).toBe(`100% (${pairs} of ${pairs})`);
  expect(await shareOf("Semantic F1")).toMatch(/^100%/);
  await audit(phone);
});
