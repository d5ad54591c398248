import { expect, test } from "vitest";
import { failure } from "../../../../test/support/files.js";
import { flatPicture } from "../../../../test/support/pictures.js";
import { decodePhoto } from "../decode.js";

test.each(["pitm", "ipma"])("an AVIF that is cut short before its %s box is damaged", async (type) => {
  const whole = await flatPicture(32, 32).avif({ effort: 0 }).toBuffer();
  await expect(decodePhoto(whole.subarray(0, whole.indexOf(type)), 16)).rejects.toEqual(failure("DAMAGED_IMAGE"));
});
