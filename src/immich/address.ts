import { FewtagsError } from "../base/errors.js";
import { isAddress } from "../library/sources/assets.js";

/** The API, and the pages of Immich's web application that an address is likely to be copied from. */
const PAGE = /^\/(api|photos|albums|archive|auth|user-settings|tags|explore|search|favorites|people|folders|admin)$/;

/** Where the server may be, for an address as it was pasted: there, or above a part that may be one of its pages. */
export function locationsOf(address: string): string[] {
  const text = typeof address === "string" ? address.trim() : "";
  // Neither error quotes it, since it may hold a secret.
  if (!isAddress(text) || !URL.canParse(text))
    throw new FewtagsError("INVALID_OPTION", "the URL must be whole, as in https://photos.example or http://nas:2283");
  const { origin, pathname, username, password } = new URL(text);
  if (username || password)
    throw new FewtagsError("INVALID_OPTION", "the URL must hold no name or password; the key goes in IMMICH_API_KEY");
  const parts = pathname.match(/\/[^/]+/g) ?? [];
  if (parts.at(-1) === "/api") return [origin + parts.slice(0, -1).join("")];
  const cuts = [parts.length, ...[...parts.keys()].filter((at) => PAGE.test(parts[at])).reverse()];
  return cuts.map((cut) => origin + parts.slice(0, cut).join(""));
}
