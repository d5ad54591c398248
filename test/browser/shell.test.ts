import { join } from "node:path";
import { expect, test } from "vitest";
import { withLock } from "../../src/library/catalogue/lock.js";
import { photoFolder, tinyLibrary } from "../support/library.js";
import { scratch } from "../support/workspace.js";
import { audit, button, serve, tilesOf, visit } from "./visit.js";

test("it asks for the token, fills as an empty library is indexed, and says when the server has gone", async () => {
  const catalogue = join(scratch(), "catalogue.sqlite");
  const token = "a+token/for=this&test-0123456789";
  const server = await serve(catalogue, [], { FEWTAGS_TOKEN: token });
  const page = await visit(server, "#/library", { colorScheme: "dark" });
  for (const [typed, shown] of [
    ["wrong", "That is not the server's token."],
    [token, "No photos yet"],
  ]) {
    await page.getByLabel("Token").fill(typed);
    await button(page, "Open").click();
    await page.getByText(shown).waitFor();
  }
  await audit(page);

  const ground = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const dark = await ground();
  await page.getByRole("button", { name: "Change to light" }).click();
  await page.reload();
  await page.getByText("No photos yet").waitFor();
  expect(await ground()).not.toBe(dark);

  await withLock(`${catalogue}.lock`, async () => {
    await page.getByRole("progressbar", { name: "Another fewtags is at work on this library" }).waitFor();
    await page.getByText("Your photos are on their way").waitFor();
  });
  const library = await tinyLibrary({ catalogue });
  await library.index([await photoFolder("a.jpg", "b.jpg", "c.jpg")]);
  await expect.poll(() => tilesOf(page).count()).toBe(3);

  const linked = await visit(server, `#token=${encodeURIComponent(token)}`);
  await linked.getByText("3 photos").waitFor();
  expect(linked.url()).toBe(`${server.url}/#/library`);
  const widths = () => linked.locator("main img").evaluateAll((all) => all.map((each) => each.naturalWidth));
  await expect.poll(widths).toEqual([400, 400, 400]);
  // A cookie would also go to whatever another user runs on another port.
  expect(await linked.context().cookies()).toEqual([]);

  await server.stop();
  await page.getByRole("alert").getByText("The server does not answer").waitFor();
});
