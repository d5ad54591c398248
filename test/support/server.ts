import { once } from "node:events";
import { request } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { expect, vi } from "vitest";
import { DEFAULT_LIMITS } from "../../src/server/options.js";
import { startServer } from "../../src/server/server.js";
import { TINY_WORDS } from "./library.js";
import { scratch, tiny } from "./workspace.js";

export const until = (check) => vi.waitFor(check, { timeout: 40_000, interval: 20 });

/** A client that, unlike fetch, may send any header and take its time over a body. */
export function clientOf(url, always = {}) {
  /** Sends the headers. The body goes to `sending`. */
  function open(method, path, headers = {}) {
    const sending = request(url, { method, path, headers: { ...always, ...headers }, agent: false });
    const reply = once(sending, "response").then(async ([response]) => {
      const bytes = await buffer(response);
      const isJson = response.headers["content-type"]?.includes("json");
      return { status: response.statusCode, headers: response.headers, body: isJson ? JSON.parse(bytes) : bytes };
    });
    return { sending: sending.on("error", () => {}), reply };
  }
  function send(method, path, body, headers) {
    const isJson = body !== undefined && !Buffer.isBuffer(body);
    const { sending, reply } = open(method, path, {
      ...(isJson && { "content-type": "application/json" }),
      ...headers,
    });
    sending.end(isJson ? JSON.stringify(body) : body);
    return reply;
  }
  const bodyOf = ({ status, body }) => {
    expect(status, JSON.stringify(body.error)).toBeLessThan(300);
    return body;
  };
  const get = async (path) => bodyOf(await send("GET", path));
  const post = async (path, body) => bodyOf(await send("POST", path, body));
  const ended = (id) =>
    until(async () => {
      const job = await get(`/api/jobs/${id}`);
      expect(job.endedAt).not.toBeNull();
      return job;
    });
  return {
    ...{ open, send, get, post, ended },
    /** The status and the code, as in `404 NOT_FOUND`. */
    outcome: (...asked) => send(...asked).then(({ status, body }) => `${status} ${body.error?.code ?? ""}`.trim()),
    job: async (order) => ended((await post("/api/jobs", order)).id),
    queued: async () => Number(/^fewtags_uploads_queued (\d+)/m.exec(await get("/metrics"))[1]),
  };
}

/** A server on the tiny model and a free port of loopback, with a client. The caller closes it. */
export async function tinyServer({ catalogue = join(scratch(), "c.sqlite"), limits, ...options } = {}) {
  const server = await startServer({
    library: { ...tiny, ...TINY_WORDS, precision: "fp32", threads: 1, catalogue },
    ...{ host: "127.0.0.1", port: 0, settings: {}, folders: [], allowedHosts: [], ...options },
    limits: { ...DEFAULT_LIMITS, ...limits },
  });
  const token = process.platform === "linux" ? undefined : server.defaultToken?.token;
  return { ...server, ...clientOf(server.url, token && { authorization: `Bearer ${token}` }), catalogue };
}
