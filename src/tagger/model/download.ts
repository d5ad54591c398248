import { mkdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { lock } from "proper-lockfile";
import { type Dispatcher, EnvHttpProxyAgent, fetch } from "undici";
import { sha256OfFile } from "../../base/digest.js";
import { FewtagsError, messageOf } from "../../base/errors.js";
import type { Listener } from "../../base/records.js";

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

interface DownloadOptions {
  onEvent?: Listener;
  signal?: AbortSignal;
  retryDelayMs?: number;
}

/** Tries in a row that bring no new byte before giving up. */
const ATTEMPTS = 4;
const SILENCE_MS = 120_000;

/** Saves a part at `path`, which appears only once it is whole and checked. Safe to run in several processes. */
export async function download(part: RemotePart, path: string, options: DownloadOptions = {}): Promise<void> {
  const dispatcher = proxyDispatcher();
  const lockLost = new AbortController();
  const signal = AbortSignal.any([lockLost.signal, ...(options.signal ? [options.signal] : [])]);
  const unlock = await waitForLock(path, (error) => lockLost.abort(error), options).catch((cause) => {
    signal.throwIfAborted();
    throw new FewtagsError("FILE_UNWRITABLE", `cannot write in ${dirname(path)}: ${messageOf(cause)}`, { cause });
  });
  try {
    if ((await sizeOf(path)) === part.length) return;
    const partial = `${path}.partial`;
    // What an earlier run left may be damaged, so a resumed file gets a second chance from its start.
    for (let tries = (await sizeOf(partial)) > 0 ? 2 : 1; tries > 0; tries--) {
      await fetchRemainder(part, partial, dispatcher, { ...options, signal });
      if ((await sha256OfFile(partial)) === part.sha256) return await rename(partial, path);
      await rm(partial);
    }
    throw new FewtagsError(
      "CHECKSUM_MISMATCH",
      `the ${part.name} from ${endpoint().host} does not match its pinned checksum, and was discarded; check HF_ENDPOINT and any proxy`,
    );
  } finally {
    await dispatcher.destroy();
    if (!lockLost.signal.aborted) await unlock();
  }
}

/** Honours the proxy variables, and gives up on a silent server. */
export function proxyDispatcher(): Dispatcher {
  const proxies = { httpProxy: proxyIn("HTTP_PROXY"), httpsProxy: proxyIn("HTTPS_PROXY") };
  return new EnvHttpProxyAgent({ ...proxies, headersTimeout: SILENCE_MS, bodyTimeout: SILENCE_MS });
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

async function fetchRemainder(part: RemotePart, partial: string, dispatcher: Dispatcher, options: DownloadOptions) {
  let failures = 0;
  for (let done = await sizeOf(partial); done < part.length; ) {
    const cause = await appendRange(part, partial, done, dispatcher, options).then(
      () => new Error("the reply ended early"),
      (error) => error,
    );
    options.signal?.throwIfAborted();
    if (cause instanceof FewtagsError) throw cause;
    const before = done;
    done = await sizeOf(partial);
    failures = done > before ? 0 : failures + 1;
    if (failures === ATTEMPTS)
      throw downloadError(part, `${messageOf(cause.cause ?? cause)}; run again to resume`, cause);
    await sleep(failures * (options.retryDelayMs ?? 500), undefined, { signal: options.signal });
  }
}

async function appendRange(
  part: RemotePart,
  partial: string,
  from: number,
  dispatcher: Dispatcher,
  options: DownloadOptions,
) {
  const { onEvent, signal } = options;
  const report = (doneBytes: number) =>
    onEvent?.({ type: "download", name: part.name, doneBytes, totalBytes: part.length });
  const headers = {
    range: `bytes=${part.start + from}-${part.start + part.length - 1}`,
    // fetch drops this header when a redirect leads to another origin.
    ...authorisation(),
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
    throw downloadError(part, `the server answered ${status}; check HF_ENDPOINT and HF_TOKEN`);
  }
  report(from);
  async function* bytesInRange(chunks: AsyncIterable<Uint8Array>) {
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
  // Unlike a stream, this has no write under way when it fails, so the partial file's size says where to resume.
  await writeFile(partial, bytesInRange(body), { flag: "a" });
}

function endpoint(): URL {
  const url = addressIn("HF_ENDPOINT", process.env.HF_ENDPOINT || "https://huggingface.co");
  if (url.username || url.password) throw badVariable("HF_ENDPOINT", "an address with no password; use HF_TOKEN");
  return url;
}

/** As in curl, the lower-case name wins, and the scheme may be left out. */
function proxyIn(name: string): string | undefined {
  const address = process.env[name.toLowerCase()] || process.env[name];
  return address && addressIn(name, address.includes("://") ? address : `http://${address}`, /^(http|socks)/i).href;
}

function addressIn(name: string, address: string, schemes = /^https?:\/\//i): URL {
  if (schemes.test(address) && URL.canParse(address)) return new URL(address);
  throw badVariable(name, "an http or https address");
}

function authorisation(): Record<string, string> {
  const token = process.env.HF_TOKEN?.trim();
  if (token && !/^[!-~]+$/.test(token)) throw badVariable("HF_TOKEN", "one word of ASCII");
  return token ? { authorization: `Bearer ${token}` } : {};
}

/** The value is not shown, since it may hold a secret. */
function badVariable(name: string, expected: string): FewtagsError {
  return new FewtagsError("INVALID_OPTION", `${name} must be ${expected}`);
}

function downloadError(part: RemotePart, reason: string, cause?: unknown): FewtagsError {
  const message = `could not download the ${part.name} from ${endpoint().host}: ${reason}`;
  return new FewtagsError("DOWNLOAD_FAILED", message, { cause });
}

function sizeOf(path: string): Promise<number> {
  return stat(path).then(
    ({ size }) => size,
    () => 0,
  );
}
