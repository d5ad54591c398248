import { FewtagsError } from "../../base/errors.js";
import type { Catalogue } from "../../library/catalogue/catalogue.js";
import { findAssets, IMMICH } from "../../library/sources/assets.js";
import type { Setup } from "../options.js";

/** Settles at the start whose key it is, so that a server which joins the catalogue later never gets it. */
export function withOwner(catalogue: Catalogue, given: Setup["immich"] = {}): Setup["immich"] {
  const servers = catalogue.sources.list(IMMICH);
  return { ...given, url: given.url ?? (servers.length === 1 ? servers[0].location : undefined) };
}

/** The key, and the one server that it may be sent to. It throws if that is not the `wanted` one. */
export function immichAccess(catalogue: Catalogue, given: Setup["immich"] = {}, wanted?: string) {
  const url = findAssets(catalogue, given.url ?? "")?.source.location;
  const isOwn = url !== undefined && url === (wanted ?? url);
  if (isOwn && given.apiKey) return { url, apiKey: given.apiKey };
  const flag = isOwn ? "" : ` and --immich ${wanted ?? "URL"}`;
  throw new FewtagsError("IMMICH_UNAUTHORIZED", `to reach Immich, start the server with IMMICH_API_KEY${flag}`);
}
