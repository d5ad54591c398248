import { open } from "node:fs/promises";
import { expect, test, vi } from "vitest";
import { failure, scratchFile } from "../../../../test/support/files.js";
import { damaged } from "../limits.js";
import { withReader } from "./reader.js";

vi.mock("node:fs/promises", { spy: true });

test("the file is closed when the work throws at once", async () => {
  const work = () => {
    throw damaged("at once");
  };
  await expect(withReader(scratchFile("a.jpg", ""), work)).rejects.toEqual(failure("DAMAGED_IMAGE"));
  expect(open.mock.settledResults.map(({ value }) => value.fd)).toEqual([-1]);
});
