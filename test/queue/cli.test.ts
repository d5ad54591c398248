import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fewtags, MAIN, onTiny, TINY_FLAGS } from "../support/command.js";
import { photoFolder } from "../support/library.js";
import { startNode, startRedis } from "../support/queue.js";
import { scratch } from "../support/workspace.js";

const start = (args, env) => startNode([MAIN, ...args, ...TINY_FLAGS, "--threads", "1"], env);
const indexing = (folder) => ["index", folder, "--catalogue", join(scratch(), "catalogue.sqlite"), "--tags", "dog"];

test("index and worker meet over TLS with a password, and the worker stops on a signal", async () => {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(scratch(), name));
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test";
  const files = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", cert];
  execFileSync("openssl", [...request.split(" "), ...files], { stdio: "ignore" });
  const tls = { "tls-cert-file": cert, "tls-key-file": key, "tls-auth-clients": "no" };
  const { port } = await startRedis({ ...tls, requirepass: "se/cret" });
  const [plain, withPassword] = ["", ":se%2Fcret@"].map((secret) => `rediss://${secret}127.0.0.1:${port}`);
  const env = { NODE_EXTRA_CA_CERTS: cert };

  const worker = start(["worker", "--queue", plain], { ...env, FEWTAGS_QUEUE_PASSWORD: "se/cret" });
  await expect.poll(() => worker.stdout).toMatch(/^Taking jobs from rediss:\/\/127.0.0.1:\d+, \d+ at a time\.\n$/);
  const folder = await photoFolder("a.jpg", "b.jpg");
  const run = await onTiny([...indexing(folder), "--queue", withPassword], { env });
  expect(run).toEqual({ status: 0, stdout: "2 photos: 2 encoded.\n", stderr: "" });
  expect(await worker.kill("SIGTERM")).toBe(0);
  expect(worker).toMatchObject({ stdout: expect.stringMatching(/\nEncoded 2 pictures\.\n$/), stderr: "" });

  const [untrusted, bare] = await Promise.all(
    [withPassword, withPassword.replace("rediss", "redis")].map((url) => fewtags(["worker", "--queue", url])),
  );
  expect(untrusted).toMatchObject({ status: 2, stderr: expect.stringMatching(/self.signed.*NODE_EXTRA_CA_CERTS/) });
  expect(bare).toMatchObject({ status: 2, stderr: expect.stringContaining("perhaps its URL starts with rediss://") });
});

test("a watch waits for a worker, refuses one of another quality, and stops on a signal while Redis is away", async () => {
  const redis = await startRedis();
  const watch = start([...indexing(await photoFolder("a.jpg")), "--watch", "--queue", redis.url]);
  await expect.poll(() => watch.stderr).toContain("Waiting for a worker");
  const [refused, worker] = [["--quality", "fast"], []].map((flags) =>
    start(["worker", "--queue", redis.url, ...flags]),
  );
  expect(await refused.ended).toBe(2);
  expect(refused.stderr).toMatch(/the worker has --quality fast.*\(MODEL_MISMATCH\)\n$/);
  await expect.poll(() => watch.stdout).toBe("1 photo: 1 encoded.\n");
  await redis.kill();
  for (const each of [watch, worker]) await expect.poll(() => each.stderr).toContain(`Lost ${redis.url}.`);
  expect(await Promise.all([watch.kill("SIGINT"), worker.kill("SIGTERM")])).toEqual([0, 0]);
});
