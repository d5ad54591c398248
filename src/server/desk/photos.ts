import type { Catalogue } from "../../catalogue/catalogue.js";
import type { CataloguedPhoto } from "../../catalogue/records.js";
import { FewtagsError } from "../../core/errors.js";
import { fingerprintOf } from "../../image/fingerprint.js";
import { renderJpeg } from "../../image/preview.js";
import { previewOf } from "../../immich/preview.js";
import type { Context } from "../../library/context.js";
import { Searcher } from "../../library/searcher.js";
import { statusOf } from "../../library/status.js";
import type { Setup } from "../options.js";
import type { Photo, SearchPage, SearchQuery } from "../schemas/photos.js";

const MOST_FAILURES = 100;
const IMMICH_TIMEOUT_MS = 15_000;

export function readablePhoto({ photos }: Catalogue, id: number): CataloguedPhoto {
  const photo = photos.get(id);
  if (photo?.status === "ok") return photo;
  const problem = photo ? `could not be read: ${photo.error.message}` : "is not in the catalogue";
  throw new FewtagsError("FILE_NOT_FOUND", `photo ${id} ${problem}`);
}

export function withRejected({ tags }: Catalogue, photo: CataloguedPhoto): Photo {
  const rejections = tags.corrections(photo.fingerprint).filter(({ verdict }) => verdict === "rejected");
  return { ...photo, rejected: rejections.map(({ tag }) => tag) };
}

export function photoDesk(context: Context, immich: Setup["immich"] = {}) {
  const { catalogue } = context;
  const searcher = new Searcher(context);

  /** A key belongs to one server, and is sent to no other. */
  function keyFor(location: string): string {
    const servers = catalogue.sources.list("immich").map((source) => source.location);
    const owner = immich.url ?? (servers.length === 1 ? servers[0] : undefined);
    if (immich.apiKey && owner === location) return immich.apiKey;
    const flag = owner === location ? "" : ` and --immich ${location}`;
    throw new FewtagsError(
      "IMMICH_UNAUTHORIZED",
      `to see Immich's photos, start the server with IMMICH_API_KEY${flag}`,
    );
  }

  return {
    photo: (id: number): Photo => withRejected(catalogue, readablePhoto(catalogue, id)),

    async search({ tags, text, ...query }: SearchQuery): Promise<SearchPage> {
      // An empty field of a form asks for nothing.
      const [someTags, someText] = [tags, text].map((given) => given?.trim() || undefined);
      const { total, unknown, hits } = await searcher.search({ ...query, tags: someTags, text: someText });
      const photos = hits.flatMap(({ id, score }) =>
        [...catalogue.photos.readable([id])].map((photo) => ({ ...withRejected(catalogue, photo), score })),
      );
      return { total, offset: query.offset, unknown, photos };
    },

    status() {
      const { failures, ...status } = statusOf(catalogue);
      return { ...status, failures: failures.slice(0, MOST_FAILURES) };
    },

    /** `isCurrent` is false if the file has changed since it was indexed. */
    async picture({ source, key, path, fingerprint }: CataloguedPhoto, longestSide: number) {
      if (source.kind === "folder") {
        const jpeg = await renderJpeg(path, longestSide);
        return { jpeg, isCurrent: (await fingerprintOf(path)) === fingerprint };
      }
      const options = { apiKey: keyFor(source.location), timeoutMs: IMMICH_TIMEOUT_MS };
      return { jpeg: await renderJpeg(await previewOf(source.location, key, options), longestSide), isCurrent: true };
    },
  };
}
