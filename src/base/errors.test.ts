import { expect, test } from "vitest";
import { FewtagsError, toErrorRecord } from "./errors.js";

test.each([
  [new FewtagsError("OFFLINE", "why"), "OFFLINE"],
  [Object.assign(new Error("why"), { code: "EIO" }), "INTERNAL"],
  ["why", "INTERNAL"],
])("%s is recorded as %s", (error, code) => {
  expect(toErrorRecord(error)).toEqual({ code, message: "why" });
});
