import { expect, test } from "vitest";
import { fewtags } from "./support/command.js";

test.each([
  ["worker", /required option '--queue <url>'/],
  ["worker --queue redis://127.0.0.1:x --lease 0", /--lease must be a number of seconds/],
  ["worker --queue redis://:se#cret@127.0.0.1", /the queue must be a URL.*# as %23/],
  ["index --queue http://:secret@127.0.0.1", /it must start with redis:\/\//],
  ["index --queu=redis://:secret@127.0.0.1", /unknown option '--queu=redis:\/\/\*\*\*@127.0.0.1'/],
])("fewtags %s: one line, status 2, and no password", async (line, message) => {
  const run = await fewtags(line.split(" "));
  expect(run).toEqual({ status: 2, stdout: "", stderr: expect.stringMatching(/^fewtags: .+\n$/) });
  expect(run.stderr).toMatch(message);
  expect(run.stderr).not.toContain("cret");
});
