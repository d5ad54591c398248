import { createWriteStream } from "node:fs";
import { mkdir, rename, rm, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { lock } from "proper-lockfile";
import { type Dispatcher, EnvHttpProxyAgent, fetch } from "undici";
import { sha256OfFile } from "../core/digest.js";
import { FewtagsError, messageOf } from "../core/errors.js";
import type { Listener } from "../core/records.js";

/** A run of bytes in a file on the Hugging Face hub. */
export interface RemotePart {
  /** What people are told is being fetched. */
  name: string;
  repository: string;
  revision: string;
  file: string;
  start: number;
  length: number;
  sha256: string;
}

export interface DownloadOptions {
  onEvent?: Listener;
  signal?: AbortSignal;
  retryDelayMs?: number;
}

/** Tries in a row that bring no new byte before giving up. */
const ATTEMPTS = 4;
const SILENCE_MS = 120_000;

/** Saves a part at `path`, which appears only once it is whole and checked. Safe to run in several processes. */
export async function download(part: RemotePart, path: string, options: DownloadOptions = {}): Promise<void> {
  const lost = new AbortController();
  const signal = AbortSignal.any([lost.signal, ...(options.signal ? [options.signal] : [])]);
  const unlock = await waitForLock(path, (error) => lost.abort(error), options).catch((cause) => {
    signal.throwIfAborted();
    throw new FewtagsError("FILE_UNWRITABLE", `cannot write in ${dirname(path)}: ${messageOf(cause)}`, { cause });
  });
  const dispatcher = new EnvHttpProxyAgent({ headersTimeout: SILENCE_MS, bodyTimeout: SILENCE_MS });
  try {
    if ((await sizeOf(path)) === part.length) return;
    const draft = `${path}.partial`;
    // What an earlier run left may be damaged, so a resumed file gets a second chance from its start.
    for (let chances = (await sizeOf(draft)) > 0 ? 2 : 1; chances > 0; chances--) {
      await complete(part, draft, dispatcher, { ...options, signal });
      if ((await sha256OfFile(draft)) === part.sha256) return await rename(draft, path);
      await rm(draft);
    }
    throw new FewtagsError(
      "CHECKSUM_MISMATCH",
      `the ${part.name} from ${endpoint().host} does not match its pinned checksum, and was discarded; check HF_ENDPOINT and any proxy`,
    );
  } finally {
    await dispatcher.destroy();
    if (!lost.signal.aborted) await unlock();
  }
}

async function waitForLock(path: string, onCompromised: (error: Error) => void, { onEvent, signal }: DownloadOptions) {
  await mkdir(dirname(path), { recursive: true });
  for (let waits = 0; ; waits++) {
    try {
      return await lock(path, { realpath: false, stale: 10_000, onCompromised });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ELOCKED") throw error;
    }
    if (waits === 8) onEvent?.({ type: "notice", message: "Waiting for another run to finish its download." });
    await sleep(250, undefined, { signal });
  }
}

async function complete(part: RemotePart, draft: string, dispatcher: Dispatcher, options: DownloadOptions) {
  let failures = 0;
  for (let done = await sizeOf(draft); done < part.length; ) {
    const cause = await append(part, draft, done, dispatcher, options).then(
      () => new Error("the reply ended early"),
      (error) => error,
    );
    options.signal?.throwIfAborted();
    if (cause instanceof FewtagsError) throw cause;
    const before = done;
    done = await sizeOf(draft);
    failures = done > before ? 0 : failures + 1;
    if (failures === ATTEMPTS) throw failure(part, `${messageOf(cause.cause ?? cause)}; run again to resume`, cause);
    await sleep(failures * (options.retryDelayMs ?? 500), undefined, { signal: options.signal });
  }
}

async function append(part: RemotePart, draft: string, from: number, dispatcher: Dispatcher, options: DownloadOptions) {
  const { onEvent, signal } = options;
  const report = (doneBytes: number) =>
    onEvent?.({ type: "download", name: part.name, doneBytes, totalBytes: part.length });
  const headers = {
    range: `bytes=${part.start + from}-${part.start + part.length - 1}`,
    // fetch drops this header when a redirect leads to another origin.
    ...(process.env.HF_TOKEN ? { authorization: `Bearer ${process.env.HF_TOKEN.trim()}` } : {}),
  };
  const base = endpoint().href.replace(/\/+$/, "");
  const get = (revision: string) =>
    fetch(`${base}/${part.repository}/resolve/${revision}/${part.file}`, { headers, dispatcher, signal });
  let response = await get(part.revision);
  if (response.status === 404) {
    // A mirror may hold only the main branch. The checksum is the real pin.
    await response.body?.cancel();
    response = await get("main");
  }
  const { status, body } = response;
  if (!response.ok || !body) {
    await body?.cancel();
    if (status >= 500 || status === 429) throw new Error(`the server answered ${status}`);
    throw failure(part, `the server answered ${status}; check HF_ENDPOINT and HF_TOKEN`);
  }
  report(from);
  async function* wanted(chunks: AsyncIterable<Uint8Array>) {
    // A server that ignores Range sends the file from its start.
    let skip = status === 206 ? 0 : part.start + from;
    let done = from;
    for await (const chunk of chunks) {
      const piece = chunk.subarray(skip, skip + part.length - done);
      skip = Math.max(0, skip - chunk.length);
      done += piece.length;
      yield piece;
      report(done);
      if (done === part.length) return;
    }
  }
  await pipeline(wanted(body), createWriteStream(draft, { flags: "a" }));
}

function endpoint(): URL {
  const address = process.env.HF_ENDPOINT || "https://huggingface.co";
  if (/^https?:\/\//i.test(address) && URL.canParse(address)) return new URL(address);
  throw new FewtagsError("INVALID_OPTION", `HF_ENDPOINT must be an http or https address, not "${address}"`);
}

function failure(part: RemotePart, reason: string, cause?: unknown): FewtagsError {
  const message = `could not download the ${part.name} from ${endpoint().host}: ${reason}`;
  return new FewtagsError("DOWNLOAD_FAILED", message, { cause });
}

function sizeOf(path: string): Promise<number> {
  return stat(path).then(
    ({ size }) => size,
    () => 0,
  );
}
