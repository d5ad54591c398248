import { fileURLToPath } from "node:url";
import { abortable, Limiter, mapAhead, Pending } from "../base/concurrency.js";
import { FewtagsError, toErrorRecord } from "../base/errors.js";
import * as kind from "../base/options/kinds.js";
import type { OptionTable } from "../base/options/option.js";
import { CHOICE_OPTIONS, checkOptions, MACHINE_OPTIONS, overriding } from "../base/options/options.js";
import type { PhotoSource } from "./decode/decode.js";
import { encodePhoto } from "./encode/media.js";
import { Engine } from "./engine.js";
import { loadWords, type ReadyVocabulary } from "./score/vocabularies.js";
import { resultOf } from "./tag-media.js";
import { Thread } from "./thread.js";
import type { Photo, PhotoResult, TaggedPhoto, Tagger, TaggerOptions, TagOptions } from "./types.js";

const CALL_OPTIONS = { ...CHOICE_OPTIONS, signal: kind.signal };
const OPEN_OPTIONS = { ...CALL_OPTIONS, ...MACHINE_OPTIONS, onEvent: kind.callback() };

/** Fetches and converts the model if need be, and returns a tagger. Its options are the defaults of every call. */
export async function openTagger(options: TaggerOptions = {}): Promise<Tagger> {
  const { signal, ...defaults } = ownCopy(options, OPEN_OPTIONS);
  signal?.throwIfAborted();
  // A thread takes about as long to start as the words take to read.
  const thread = new Thread();
  thread.call("preload").catch(() => {});
  let engine: Engine | undefined;
  try {
    // A mistake in the words should not wait for a download.
    const { vocabulary } = await loadWords(defaults);
    engine = await Engine.open({ ...defaults, signal }, thread);
    // Words of one's own may need the text model, which should be gone before the vision model takes its memory.
    if (vocabulary.phrases.length === 0) engine.warmUp();
    await abortable(engine.vocabulary(defaults), signal);
    await engine.embedder.release();
  } catch (error) {
    await (engine ?? thread).close();
    throw error;
  }
  return taggerOn(engine, defaults);
}

/** Checked options whose lists the caller is free to change afterwards. */
function ownCopy<Options extends object>(options: Options, schemas: OptionTable): Options {
  const entries = Object.entries(checkOptions(options, schemas));
  return Object.fromEntries(
    entries.map(([name, value]) => [name, Array.isArray(value) ? [...value] : value]),
  ) as Options;
}

function taggerOn(engine: Engine, defaults: TaggerOptions): Tagger {
  const inFlight = new Limiter(engine.inFlight);
  const calls = new Pending();
  let closed: Promise<void> | undefined;

  function call<T>(work: () => Promise<T>, signal: AbortSignal | undefined): Promise<T> {
    if (closed) throw new FewtagsError("CLOSED", "this tagger is closed; open another");
    signal?.throwIfAborted();
    return calls.add(abortable(work(), signal));
  }

  function tagOne(photo: Photo, words: ReadyVocabulary, options: TagOptions): Promise<TaggedPhoto> {
    const { signal } = options;
    return inFlight.run(async () => {
      const media = await encodePhoto(engine, sourceOf(photo), signal);
      return { path: pathOf(photo), ...(await resultOf(engine, media, words, options)) };
    }, signal);
  }

  return {
    precision: engine.precision,
    device: engine.device,
    threads: engine.threads,

    async tag(photo, given = {}) {
      const options = overriding(defaults, ownCopy(given, CALL_OPTIONS));
      return call(async () => tagOne(photo, await engine.vocabulary(options), options), options.signal);
    },

    async *tagMany(photos, given = {}) {
      const options = overriding(defaults, ownCopy(given, CALL_OPTIONS));
      const isIterable = Symbol.iterator in Object(photos) || Symbol.asyncIterator in Object(photos);
      if (!isIterable || typeof photos === "string" || photos instanceof Uint8Array) {
        throw new FewtagsError("INVALID_OPTION", "tagMany takes an iterable of photos; for one photo, call tag");
      }
      const words = await call(() => engine.vocabulary(options), options.signal);
      const settle = (photo: Photo): Promise<PhotoResult> =>
        tagOne(photo, words, options).catch((error) => ({
          path: pathOf(photo),
          status: "failed",
          error: toErrorRecord(error),
        }));
      const results = mapAhead(photos, inFlight.size + 2, async (photo) => call(() => settle(photo), options.signal));
      try {
        for (;;) {
          const next = await abortable(results.next(), options.signal);
          if (next.done) return;
          yield next.value;
        }
      } finally {
        results.return().catch(() => {});
      }
    },

    close() {
      closed ??= calls.settled().then(() => engine.close());
      return closed;
    },
  };
}

/** Null for whatever names no file. */
function pathOf(photo: Photo): string | null {
  try {
    return typeof photo === "string" ? photo : fileURLToPath(photo as URL);
  } catch {
    return null;
  }
}

function sourceOf(photo: Photo): PhotoSource {
  if (photo instanceof ArrayBuffer) return new Uint8Array(photo);
  const source = photo instanceof Uint8Array ? photo : pathOf(photo);
  if (source !== null) return source;
  throw new FewtagsError("INVALID_OPTION", "a photo must be a path, a file: URL, or a file's bytes");
}
