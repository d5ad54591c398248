import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { isIP } from "node:net";
import { hostname } from "node:os";
import { FewtagsError } from "../core/errors.js";
import { Refusal } from "./errors.js";
import type { ServerOptions } from "./options.js";

const LEAST_TOKEN_LENGTH = 16;
const COOKIE_SECONDS = 30 * 86_400;

/** The name and port in a Host header, as a browser would spell them. */
function parseHost(host: string, protocol = "http:"): URL | undefined {
  const address = `${protocol}//${isIP(host) === 6 ? `[${host}]` : host}`;
  return /^[^\s/\\@?#]+$/.test(host) && URL.canParse(address) ? new URL(address) : undefined;
}

const isAddress = (name: string) => isIP(name) !== 0 || name.startsWith("[");
const isLoopback = (name: string) =>
  name === "localhost" || name === "[::1]" || (isIP(name) === 4 && name.startsWith("127."));

function isSame(given: string, secret: string): boolean {
  const [a, b] = [given, secret].map((text) => createHash("sha256").update(text).digest());
  return timingSafeEqual(a, b);
}

/** Decides who may ask: it keeps out other sites' pages, and with a token, everyone who lacks it. */
export class Guard {
  readonly #token?: string;
  readonly #allowed: string[];
  readonly #names: Set<string>;

  constructor({ host, token, allowedHosts }: Pick<ServerOptions, "host" | "token" | "allowedHosts">) {
    const fail = (message: string) => new FewtagsError("INVALID_OPTION", message);
    const [own, ...allowed] = [host, ...allowedHosts].map((given) => {
      const name = parseHost(given)?.hostname;
      if (name) return name;
      throw fail(`"${given}" is not a host's name or address`);
    });
    const exposed = [own, ...allowed].find((name) => !isLoopback(name));
    if (exposed && token === undefined)
      throw fail(`other machines could reach the server at ${exposed}, so it needs a token; set FEWTAGS_TOKEN`);
    if (token !== undefined && (token.length < LEAST_TOKEN_LENGTH || /[^!-~]/.test(token)))
      throw fail(`FEWTAGS_TOKEN must be ${LEAST_TOKEN_LENGTH} or more ASCII characters, with no space`);
    const machine = hostname().toLowerCase();
    this.#token = token;
    this.#allowed = allowed;
    this.#names = new Set([own, ...allowed, machine, `${machine.replace(/\.local$/, "")}.local`]);
  }

  /** An `open` route tells nothing about the library, so it needs no token, and another site may link to it. */
  check(headers: IncomingHttpHeaders, open: boolean): void {
    const { host = "", origin, authorization = "", cookie = "" } = headers;
    // Another site can point its own name at this machine, and its pages then count as the server's.
    const name = parseHost(host)?.hostname ?? "";
    if (!isLoopback(name) && !(this.#token && (isAddress(name) || this.#names.has(name))))
      throw new Refusal("FORBIDDEN", `this server does not answer to "${host}"; start it with --allow-host to add one`);
    if (origin !== undefined && !this.#isOwn(origin, host))
      throw new Refusal("FORBIDDEN", `a page from ${origin} may not use this server`);
    if (open) return;
    if (["cross-site", "same-site"].includes(String(headers["sec-fetch-site"])))
      throw new Refusal("FORBIDDEN", "another site's page may not use this server");
    if (this.#token === undefined) return;
    const bearer = /^Bearer +(\S+)$/i.exec(authorization)?.[1];
    const session = sessionOf(this.#token);
    const isKnown =
      bearer === undefined
        ? cookie.split(";").some((each) => isSame(each.trim(), session))
        : isSame(bearer, this.#token);
    if (!isKnown) throw new Refusal("UNAUTHORISED", "send this server's token, as Authorization: Bearer TOKEN");
  }

  /** The Set-Cookie header that stands for the token, if there is one. */
  cookie({ origin }: IncomingHttpHeaders): string | undefined {
    const secure = origin?.startsWith("https:") ? "; Secure" : "";
    return (
      this.#token && `${sessionOf(this.#token)}; Path=/; Max-Age=${COOKIE_SECONDS}; HttpOnly; SameSite=Strict${secure}`
    );
  }

  /** A proxy may have replaced the Host header with the server's own address. */
  #isOwn(origin: string, host: string): boolean {
    if (!/^https?:/.test(origin) || !URL.canParse(origin)) return false;
    const from = new URL(origin);
    const isProxied = this.#allowed.includes(from.hostname) && parseHost(host)?.hostname !== from.hostname;
    return isProxied || from.host === parseHost(host, from.protocol)?.host;
  }
}

/** A host's ports share cookies, so the name too depends on the token. */
function sessionOf(token: string): string {
  const digest = createHmac("sha256", token).update("fewtags session").digest("hex");
  return `fewtags-${digest.slice(0, 8)}=${digest.slice(8)}`;
}
