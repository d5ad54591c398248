import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { kennel, named } from "../support/kennel.js";
import { answer, audit, button, FILE, indexed, KEYWORD, labelsOf, PHONE, serve, tilesOf, visit } from "./visit.js";

const reviewing = (tag) => `#/review?${new URLSearchParams({ tag })}`;
const acceptedOn = ({ tags }) => tags.flatMap(({ name, reviewed }) => (reviewed ? name : [])).sort();
const EVERY_WORD = { tags: ["dog", "cat", "beach", KEYWORD], limit: 4, select: "top" };

test("one tag is corrected across photos by keyboard, in bulk and with undo", async () => {
  const { catalogue, library, photos } = await indexed(6, EVERY_WORD);
  const sureness = ({ tags }) => tags.find(({ name }) => name === KEYWORD).confidence;
  const queue = (await photos()).sort((a, b) => sureness(a) - sureness(b));
  const server = await serve(catalogue);
  const page = await visit(server, reviewing(KEYWORD));
  const listed = async () => (await labelsOf(tilesOf(page))).map((label) => label.split(": ")[0]);
  await expect.poll(listed).toEqual(queue.map(({ key }) => key));
  await audit(page);

  /** For each photo: what is accepted, and whether KEYWORD is gone. */
  const states = async () =>
    (await Promise.all(queue.map(({ id }) => library.photo(id)))).map((photo) =>
      [...acceptedOn(photo), ...(photo.tags.some(({ name }) => name === KEYWORD) ? [] : ["gone"])].join(" "),
    );
  // A key that is held down counts once.
  for (const step of ["down", "down", "up"]) await page.keyboard[step]("a");
  for (const key of ["r", "a"]) await page.keyboard.press(key);
  await expect.poll(states).toEqual([KEYWORD, "gone", KEYWORD, "", "", ""]);
  await page.keyboard.press("z");
  await expect.poll(listed).toEqual(queue.slice(2).map(({ key }) => key));
  await page.keyboard.press("Shift+ArrowRight");
  await page.getByText("2 selected").waitFor();
  await page.keyboard.press("e");
  await answer(page, "<i>Rex");
  await expect.poll(states).toEqual([KEYWORD, "gone", "<i>Rex gone", "<i>Rex gone", "", ""]);
  await page.keyboard.press("Control+a");
  await page.getByText("2 selected").waitFor();
  await page.keyboard.press("n");
  await answer(page, "sea");
  await page.keyboard.press("r");
  await page.getByRole("heading", { name: `Nothing left to review for “${KEYWORD}”` }).waitFor();
  await expect.poll(states).toEqual([KEYWORD, "gone", "<i>Rex gone", "<i>Rex gone", "sea gone", "sea gone"]);
  for (const key of ["z", "z", "Control+z"]) await page.keyboard.press(key);
  await expect.poll(states).toEqual([KEYWORD, "gone", "", "", "", ""]);

  await library.index([], { tags: [KEYWORD, "tree"] });
  expect(await states()).toEqual([KEYWORD, "gone", "", "", "", ""]);
  const phone = await visit(server, `${reviewing(KEYWORD)}&show=rejected`, PHONE);
  await tilesOf(phone).and(phone.getByLabel(queue[1].key)).waitFor();
  await audit(phone);
  await button(phone, "Take back").tap();
  await phone.getByRole("heading", { name: "None rejected yet" }).waitFor();
  await expect.poll(async () => (await library.status()).corrections).toEqual({ accepted: 1, rejected: 0 });
});

test("one photo is corrected by keyboard, and written only once its difference has been shown", async () => {
  const { catalogue, folder, library, photos } = await indexed(2, EVERY_WORD);
  const [{ id, tags }] = await photos();
  const page = await visit(await serve(catalogue), "#/review?by=photo");
  await page.getByRole("heading", { name: FILE }).waitFor();
  const names = tags.map(({ name }) => name);
  expect(await page.getByRole("list", { name: "Tags" }).locator(".name").allTextContents()).toEqual(names);
  for (const key of ["a", "r", "e"]) await page.keyboard.press(key);
  await answer(page, "renamed");
  await page.keyboard.press("n");
  await answer(page, "<b>mine");
  await page.getByRole("button", { name: "Accept <b>mine", pressed: true }).waitFor();
  await page.getByRole("button", { name: `Reject ${names[1]}`, pressed: true }).waitFor();
  expect(acceptedOn(await library.photo(id))).toEqual([names[0], "renamed", "<b>mine"].sort());
  await audit(page);
  await page.keyboard.press("ArrowRight");
  await page.getByText("2 of 2").waitFor();

  const before = readdirSync(folder);
  await button(page, "Write").click();
  await page.getByLabel("Application").selectOption("darktable");
  await page.getByLabel("Only the tags that I have accepted").check();
  await button(page, "Show the difference").click();
  const difference = await page.getByRole("list", { name: "Difference" }).innerText();
  expect(difference).toContain(`${FILE}.xmp`);
  expect(difference).toMatch(/^\+ .*<b>mine$/m);
  expect(readdirSync(folder)).toEqual(before);
  await audit(page);
  await button(page, "Write these changes").click();
  await page.getByText("Done: 3 keywords added, 1 file created.").waitFor();
  expect(readFileSync(join(folder, `${FILE}.xmp`), "utf8")).toContain("&lt;b&gt;mine");

  await button(page, "Undo this write…").click();
  await button(page, "Take them out").click();
  await page.getByText("Done: 3 keywords taken out, 1 file deleted.").waitFor();
  expect(readdirSync(folder)).toEqual(before);
});

test("Learn shows the gain that learning measures", async () => {
  const { catalogue, library, at } = await kennel([...named("rex", 10), ...named("other", 20)]);
  await library.review(named("rex", 7).map(at), { accept: ["<b>Rex"] });
  const { mistakes } = await library.learn([], { dryRun: true });
  expect(mistakes.after).toBeLessThan(mistakes.before);

  const page = await visit(await serve(catalogue), "#/review");
  await button(page, "Learn").click();
  await button(page, "Start learning").click();
  await page.getByText(`${mistakes.before.toFixed(1)} before, ${mistakes.after.toFixed(1)} after`).waitFor();
  await page.getByRole("rowheader", { name: "<b>Rex" }).waitFor();
  await audit(page);
});
