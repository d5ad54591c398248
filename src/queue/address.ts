import { isIP } from "node:net";
import type { RedisOptions } from "ioredis";
import { FewtagsError } from "../base/errors.js";

const DEFAULT_PORT = 6379;

export interface Address {
  /** The URL without its user and password, for messages. */
  safeUrl: string;
  options: Pick<RedisOptions, "host" | "port" | "db" | "username" | "password" | "tls">;
}

/** Reads `redis[s]://[user:password@]host[:port][/database]`. Its errors never quote the URL, which may hold a secret. */
export function parseAddress(text: string, fallbackPassword = process.env.FEWTAGS_QUEUE_PASSWORD): Address {
  if (typeof text !== "string" || !/^rediss?:\/\//i.test(text))
    throw invalid("it must start with redis:// or rediss://");
  const escaping = "in a password, write / as %2F, ? as %3F, # as %23 and % as %25";
  if (!URL.canParse(text)) throw invalid(`its host or port cannot be read; ${escaping}`);
  const url = new URL(text);
  if (!url.hostname) throw invalid("it names no host");
  if (!/^\/?\d{0,5}$/.test(url.pathname) || url.search || url.hash)
    throw invalid(`only a database's number may follow the host; ${escaping}`);
  const decoded = (part: string) => {
    try {
      return decodeURIComponent(part) || undefined;
    } catch {
      throw invalid(escaping);
    }
  };
  const [username, password = fallbackPassword || undefined] = [url.username, url.password].map(decoded);
  if (username && !password) throw invalid("it has a user but no password; a password alone follows a colon");
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const [port, db] = [Number(url.port || DEFAULT_PORT), Number(url.pathname.slice(1))];
  // Hosted services tell their servers apart by the name, and TLS forbids giving an IP address as one.
  const tls = url.protocol === "rediss:" ? { servername: isIP(host) ? undefined : host } : undefined;
  return {
    safeUrl: `${url.protocol}//${url.hostname}:${port}${db ? `/${db}` : ""}`,
    options: { host, port, db, username, password, tls },
  };
}

function invalid(reason: string): FewtagsError {
  return new FewtagsError("INVALID_OPTION", `the queue must be a URL such as redis://:password@host:6379: ${reason}`);
}
