import { once } from "node:events";
import type { Command } from "commander";
import { z } from "zod";
import { readConfig } from "../base/options/config-file.js";
import * as kind from "../base/options/kinds.js";
import type { OptionsOf } from "../base/options/option.js";
import {
  CATALOGUE_OPTION,
  EXCLUDE_OPTION,
  MACHINE_OPTIONS,
  SELECTION_OPTIONS,
  WORD_OPTIONS,
} from "../base/options/options.js";
import type { Listener } from "../base/records.js";
import { SETTINGS } from "../library/context/settings.js";
import { recognisesOwner } from "../server/access/peer.js";
import { DEFAULT_HOST, DEFAULT_LIMITS, DEFAULT_PORT, type ServerOptions } from "../server/options.js";
import { flagsOf, MACHINE_FLAGS, Subcommand } from "./options.js";
import { print, warn } from "./output.js";
import { showingEvents } from "./progress.js";
import { announcement } from "./serve-link.js";

const upTo = (max: number) => kind.number(z.number().positive().max(max), `a number above 0, and at most ${max}`);

const SERVE_FLAGS = {
  port: kind.wholeNumber(0, 65_535).flag("<n>", "0 picks a free one", { default: DEFAULT_PORT }),
  host: kind
    .unchecked<string>()
    .flag("<address>", "where to listen; beyond this machine, it needs FEWTAGS_TOKEN", { default: DEFAULT_HOST }),
  allowHost: kind.words.flag("<a,b>", "more names that it is reached by, such as a proxy's"),
  maxMegabytes: upTo(2000).flag("<n>", "the largest upload", { default: DEFAULT_LIMITS.uploadBytes / 1e6 }),
  maxMegapixels: upTo(600).flag("<n>", "the most pixels in an upload", { default: DEFAULT_LIMITS.uploadPixels / 1e6 }),
  queue: kind.count.flag("<n>", "the most uploads at once; more get a 429", { default: DEFAULT_LIMITS.queue }),
  immich: kind
    .unchecked<string>()
    .flag("<url>", "the server that IMMICH_API_KEY is for (default: the catalogue's only one)"),
};
type Flags = OptionsOf<typeof SERVE_FLAGS, "port" | "host" | "maxMegabytes" | "maxMegapixels" | "queue">;

export function serveCommand(): Command {
  return new Subcommand("serve")
    .description("start the web page and the HTTP API")
    .argument("[folder...]", "folders to index and watch")
    .flags(SERVE_FLAGS, CATALOGUE_OPTION, EXCLUDE_OPTION, SELECTION_OPTIONS, WORD_OPTIONS, MACHINE_FLAGS)
    .action(run);
}

async function serverOptions(folders: string[], command: Command, onEvent: Listener): Promise<ServerOptions> {
  const flags = flagsOf(command, SERVE_FLAGS) as Flags;
  const { host, port, allowHost = [], maxMegabytes, maxMegapixels, queue, immich } = flags;
  const { scores: _, ...config } = await readConfig(command.opts().config);
  return {
    ...{ folders, host, port, onEvent, ...flagsOf(command, EXCLUDE_OPTION) },
    library: { ...config, ...flagsOf(command, { ...MACHINE_OPTIONS, ...CATALOGUE_OPTION }) },
    settings: flagsOf(command, SETTINGS),
    token: process.env.FEWTAGS_TOKEN || undefined,
    allowedHosts: allowHost,
    limits: { uploadBytes: Math.round(1e6 * maxMegabytes), uploadPixels: Math.round(1e6 * maxMegapixels), queue },
    immich: { apiKey: process.env.IMMICH_API_KEY, url: immich },
    onFailure: ({ path, error }) => warn(`${path}: ${error.message} (${error.code})`),
  };
}

/** Each call listens for one signal. With no call waiting, a signal ends the process at once. */
async function signalled(): Promise<void> {
  const heard = new AbortController();
  await Promise.any(["SIGINT", "SIGTERM"].map((name) => once(process, name, { signal: heard.signal })));
  heard.abort();
}

function run(folders: string[], _: Flags, command: Command): Promise<void> {
  return showingEvents(async (onEvent) => {
    const { startServer } = await import("../server/server.js");
    const server = await startServer(await serverOptions(folders, command, onEvent));
    const stopped = signalled();
    const { address, notice } = announcement(server, {
      recognisesOwner: await recognisesOwner(),
      terminal: process.stdout.isTTY ? "stdout" : process.stderr.isTTY ? "stderr" : undefined,
    });
    await print(`Listening on ${address}\n`);
    if (notice) warn(notice);
    await stopped;
    signalled().then(server.hurry);
    const slow = setTimeout(warn, 1000, "Finishing the accepted requests and jobs. Stop it again to cancel them.");
    await server.close().finally(() => clearTimeout(slow));
  });
}
