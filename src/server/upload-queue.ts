import type { IncomingMessage } from "node:http";
import type { FastifyReply, FastifyRequest } from "fastify";
import { Limiter } from "../base/concurrency.js";
import { FewtagsError } from "../base/errors.js";
import { statedSize } from "../tagger/decode/stated-size.js";
import { HttpError } from "./errors.js";
import type { Limits } from "./options.js";

/** The queue also holds no more bytes than this many of the largest uploads have. */
const LARGEST_AT_ONCE = 5;
const SILENCE_MS = 30_000;

/** Aborts when the client stops waiting for a reply. */
export function disconnectSignal({ raw }: FastifyReply): AbortSignal {
  const gone = new AbortController();
  const abort = () => gone.abort(new HttpError("INVALID_REQUEST", "the client has gone"));
  if (raw.destroyed) abort();
  raw.once("close", abort);
  return gone.signal;
}

/** Takes in uploads, within the limits, and hands them on a few at a time. */
export class UploadQueue {
  readonly #limiter: Limiter;
  #count = 0;
  #bytes = 0;

  constructor(
    private readonly limits: Limits,
    atOnce: number,
  ) {
    this.#limiter = new Limiter(atOnce);
  }

  get queued(): number {
    return this.#count;
  }

  async take<T>(request: FastifyRequest, reply: FastifyReply, work: (bytes: Uint8Array) => Promise<T>): Promise<T> {
    const { uploadBytes, uploadPixels, queue } = this.limits;
    if (/^multipart\//i.test(request.headers["content-type"] ?? ""))
      throw new HttpError(
        "UNSUPPORTED_BODY",
        "send the image itself as the body, not a form: curl --data-binary @FILE",
      );
    const gone = disconnectSignal(reply);
    let held = 0;
    const hold = (size: number) => {
      if (size > uploadBytes)
        throw new HttpError("BODY_TOO_LARGE", `the upload is over the limit of ${uploadBytes / 1e6} MB`);
      if (size <= held) return;
      if (this.#bytes + size - held > LARGEST_AT_ONCE * uploadBytes) throw busy();
      this.#bytes += size - held;
      held = size;
    };
    this.#count++;
    try {
      hold(Number(request.headers["content-length"] ?? 0));
      if (this.#count > queue) throw busy();
      const bytes = await receive(request.raw, hold);
      if (bytes.length === 0) throw new FewtagsError("EMPTY_FILE", "the body is empty; send an image as the body");
      const { width = 0, height = 0 } = (await statedSize(bytes)) ?? {};
      if (width * height > uploadPixels) {
        const limit = `${uploadPixels / 1e6} megapixels`;
        throw new FewtagsError("IMAGE_TOO_LARGE", `${width} × ${height} is over the limit of ${limit} for an upload`);
      }
      return await this.#limiter.run(() => work(bytes), gone);
    } finally {
      this.#count--;
      this.#bytes -= held;
    }
  }
}

const busy = () => new HttpError("BUSY", "the queue of uploads is full; try again shortly");

/** `onGrowth` may throw. The rest of a refused body is dropped as it comes, so that the client gets the reply. */
function receive(body: IncomingMessage, onGrowth: (size: number) => void): Promise<Uint8Array> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const stop = () => {
      clearTimeout(timer);
      body.off("data", onData).off("end", onEnd).off("close", onClose);
      return chunks.splice(0);
    };
    const fail = (error: unknown) => {
      stop();
      reject(error);
    };
    const onData = (chunk: Buffer) => {
      timer.refresh();
      chunks.push(chunk);
      size += chunk.length;
      try {
        onGrowth(size);
      } catch (error) {
        fail(error);
      }
    };
    const onEnd = () => resolve(Buffer.concat(stop()));
    const onClose = () => fail(new HttpError("INVALID_REQUEST", "the upload was broken off"));
    const timer = setTimeout(
      () => fail(new HttpError("TIMED_OUT", `nothing more of the upload came for ${SILENCE_MS / 1000} seconds`)),
      SILENCE_MS,
    );
    body.on("data", onData).on("end", onEnd).on("close", onClose);
    if (body.destroyed) onClose();
  });
}
