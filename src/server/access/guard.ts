import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { isIP } from "node:net";
import { hostname } from "node:os";
import { FewtagsError } from "../../base/errors.js";
import { HttpError } from "../errors.js";
import type { ServerOptions } from "../options.js";
import { type Ends, isOwnConnection } from "./peer.js";

const MIN_TOKEN_LENGTH = 16;
const COOKIE_SECONDS = 30 * 86_400;
const PROXY_HEADER = /^(forwarded|via|x-real-ip|x-forwarded-.*)$/;
const SEND_TOKEN = "send this server's token, as Authorization: Bearer TOKEN";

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

/**
 * Whom a route answers. `public` routes answer anyone, and other sites may link to them. Those for `guests` tell
 * nothing of the library's photos or words, so they also answer this machine's other users, unless a token was given.
 */
export type Access = "public" | "guests" | "owner";

/** Decides who may ask: it keeps out other sites' pages, and everyone but the owner. */
export class Guard {
  /** The token that the owner gave. Then nothing else will do. */
  readonly #token?: string;
  #defaultToken?: string;
  readonly #allowed: string[];
  readonly #names: Set<string>;
  readonly #connections = new WeakMap<Ends, Promise<boolean>>();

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
    if (token !== undefined && (token.length < MIN_TOKEN_LENGTH || /[^!-~]/.test(token)))
      throw fail(`FEWTAGS_TOKEN must be ${MIN_TOKEN_LENGTH} or more ASCII characters, with no space`);
    const machine = hostname().toLowerCase();
    this.#token = token;
    this.#allowed = allowed;
    this.#names = new Set([own, ...allowed, machine, `${machine.replace(/\.local$/, "")}.local`]);
  }

  /** For a server that was given no token, to know its owner by where a connection does not tell. */
  accept(defaultToken: string): void {
    this.#defaultToken = defaultToken;
  }

  /** Refuses a request, or says whether it is known to be the owner's. */
  async check(request: { headers: IncomingHttpHeaders; socket: Ends }, access: Access = "owner"): Promise<boolean> {
    const { headers, socket } = request;
    const { host = "", origin } = headers;
    // Another site can point its own name at this machine, and its pages then count as the server's.
    const name = parseHost(host)?.hostname ?? "";
    if (!isLoopback(name) && !(this.#token && (isAddress(name) || this.#names.has(name))))
      throw new HttpError(
        "FORBIDDEN",
        `this server does not answer to "${host}"; start it with --allow-host to add one`,
      );
    if (origin !== undefined && !this.#isOwn(origin, host))
      throw new HttpError("FORBIDDEN", `a page from ${origin} may not use this server`);
    if (access === "public") return false;
    if (["cross-site", "same-site"].includes(String(headers["sec-fetch-site"])))
      throw new HttpError("FORBIDDEN", "another site's page may not use this server");
    if (this.#tokenIn(headers)) return true;
    if (this.#token) throw new HttpError("UNAUTHORISED", SEND_TOKEN);
    // A proxy that the owner runs speaks for whoever reaches it.
    if (!Object.keys(headers).some((header) => PROXY_HEADER.test(header)) && (await this.#isOwners(socket)))
      return true;
    if (access === "guests") return false;
    throw new HttpError(
      "UNAUTHORISED",
      `${SEND_TOKEN}; its owner has it beside the catalogue, in a file that ends in .token`,
    );
  }

  /** The Set-Cookie header that stands for the token, if the request has that. */
  cookie(headers: IncomingHttpHeaders): string | undefined {
    const token = this.#tokenIn(headers);
    const secure = headers.origin?.startsWith("https:") ? "; Secure" : "";
    return token && `${sessionOf(token)}; Path=/; Max-Age=${COOKIE_SECONDS}; HttpOnly; SameSite=Strict${secure}`;
  }

  /** The server's token, if a request has it or its cookie. */
  #tokenIn({ authorization = "", cookie = "" }: IncomingHttpHeaders): string | undefined {
    const token = this.#token ?? this.#defaultToken;
    if (token === undefined) return undefined;
    const bearer = /^Bearer +(\S+)$/i.exec(authorization)?.[1];
    const session = sessionOf(token);
    const isKnown =
      bearer === undefined ? cookie.split(";").some((each) => isSame(each.trim(), session)) : isSame(bearer, token);
    return isKnown ? token : undefined;
  }

  #isOwners(socket: Ends): Promise<boolean> {
    const answer = this.#connections.get(socket) ?? isOwnConnection(socket);
    this.#connections.set(socket, answer);
    return answer;
  }

  /** A proxy may have replaced the Host header with the server's own address. */
  #isOwn(origin: string, host: string): boolean {
    if (!/^https?:/.test(origin) || !URL.canParse(origin)) return false;
    const from = new URL(origin);
    const isProxied = this.#allowed.includes(from.hostname) && parseHost(host)?.hostname !== from.hostname;
    return isProxied || from.host === parseHost(host, from.protocol)?.host;
  }
}

/** For programs. A browser would send it to every port of the host, so the page has none. */
function sessionOf(token: string): string {
  const digest = createHmac("sha256", token).update("fewtags session 2").digest("hex");
  return `fewtags-${digest.slice(0, 8)}=${digest.slice(8)}`;
}
