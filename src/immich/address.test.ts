import { expect, test } from "vitest";
import { locationsOf } from "./address.js";

test.each([
  [" HTTPS://Photos.Example:443/ \n", ["https://photos.example"]],
  ["http://nas:2283/api/", ["http://nas:2283"]],
  ["http://nas/immich?at=1#top", ["http://nas/immich"]],
  ["http://nas/photos/albums/1", ["http://nas/photos/albums/1", "http://nas/photos", "http://nas"]],
])("%j may mean %j", (address, locations) => {
  expect(locationsOf(address)).toEqual(locations);
});

test.each(["nas:2283", "", "http://", "ftp://nas/secret", "http://me:secret@nas", undefined])(
  "%j is refused",
  (address) => {
    expect(() => locationsOf(address)).toThrow(/^the URL must (?!.*secret)/);
  },
);
