import { expect, test } from "vitest";
import { parseAddress } from "./address.js";

test.each([
  ["redis://nas", "redis://nas:6379", { host: "nas", port: 6379, db: 0, password: "spare", tls: undefined }],
  ["redis://me:p%40ss@nas:7000/2", "redis://nas:7000/2", { port: 7000, db: 2, username: "me", password: "p@ss" }],
  ["redis://:p@ss@nas/", "redis://nas:6379", { username: undefined, password: "p@ss" }],
  ["REDISS://nas", "rediss://nas:6379", { tls: { servername: "nas" } }],
  ["rediss://[::1]:7000", "rediss://[::1]:7000", { host: "::1", tls: { servername: undefined } }],
])("%s is read", (url, safeUrl, options) => {
  expect(parseAddress(url, "spare")).toMatchObject({ safeUrl, options });
});

test.each([
  [undefined, "must start with"],
  ["nas:6379", "must start with"],
  ["redis://", "names no host"],
  ["redis://:secret@nas:port", "cannot be read"],
  ["redis://:secret/more@nas", "%2F"],
  ["redis://secret:12/more@nas", "%2F"],
  ["redis://:secret%@nas", "%25"],
  ["redis://nas?password=secret", "only a database's number"],
  ["redis://secret@nas", "a user but no password"],
])("%s is refused without being quoted", (url, reason) => {
  expect(() => parseAddress(url, "")).toThrow(reason);
  expect(() => parseAddress(url, "")).toThrow(
    expect.objectContaining({ message: expect.not.stringContaining("secret") }),
  );
});
