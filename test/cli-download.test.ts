import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { fewtags, onTiny } from "./support/command.js";
import { serveHub } from "./support/local-hub.js";
import { example, freshCache, scratch } from "./support/workspace.js";

const refuse = (_, response) => response.writeHead(403).end();

test("download converts the model, so that tagging has nothing left to prepare", async () => {
  const cache = freshCache();
  const run = await onTiny(["download", "--text", "--cache-dir", cache]);
  expect(run).toMatchObject({ status: 0, stdout: expect.stringContaining(cache) });
  expect(run.stderr).toMatch(/Converting the model/);
  expect(readdirSync(cache)).toContain("graphs");
  const tagging = await onTiny(["tag", example("bus"), "--offline", "--cache-dir", cache]);
  expect([tagging.status, tagging.stderr.includes("Converting")]).toEqual([0, false]);
});

test("a refused download is one line and status 2", async () => {
  await serveHub(refuse);
  const stderr = expect.stringMatching(/^fewtags: could not download the vision model .*403.*\n$/);
  expect(await fewtags(["download", "--cache-dir", scratch()])).toEqual({ status: 2, stdout: "", stderr });
});

test("--offline on a new machine asks the hub for nothing, and says what to run", async () => {
  const hub = await serveHub(refuse);
  const run = await fewtags(["tag", example("bus"), "--offline", "--cache-dir", scratch()]);
  expect(run).toMatchObject({ status: 2, stderr: expect.stringMatching(/372 MB.*"fewtags download"/) });
  expect(hub.requests).toEqual([]);
});
