import { once } from "node:events";
import { Command } from "commander";
import { z } from "zod";
import { readConfig } from "../base/options/config-file.js";
import { CATALOGUE_OPTION, CHOICE_OPTIONS, EXCLUDE_OPTION, MACHINE_OPTIONS } from "../base/options/options.js";
import type { Listener } from "../base/records.js";
import { SETTINGS } from "../library/context/settings.js";
import { recognisesOwner } from "../server/access/peer.js";
import { DEFAULT_HOST, DEFAULT_LIMITS, DEFAULT_PORT, type ServerOptions } from "../server/options.js";
import {
  flagsOf,
  listed,
  numeric,
  withChoiceFlags,
  withExcludeFlag,
  withMachineFlags,
  withWordFlags,
} from "./options.js";
import { print, warn } from "./output.js";
import { showingEvents } from "./progress.js";
import { announcement } from "./serve-link.js";
import { withCatalogueFlag } from "./with-library.js";

interface Flags {
  host: string;
  port: number;
  allowHost?: string[];
  maxMegabytes: number;
  maxMegapixels: number;
  queue: number;
  immich?: string;
}

const between = (most: number) => {
  const range = `a number above 0, and at most ${most}`;
  return z.number(range).positive(range).max(most, range);
};
const ports = "a whole number from 0 to 65535";
const FLAGS = {
  host: z.string(),
  port: z.int(ports).min(0, ports).max(65_535, ports),
  allowHost: z.array(z.string()),
  maxMegabytes: between(2000),
  maxMegapixels: between(600),
  queue: CHOICE_OPTIONS.limit,
  immich: z.string(),
};

export function serveCommand(): Command {
  const { uploadBytes, uploadPixels, queue } = DEFAULT_LIMITS;
  const command = new Command("serve")
    .description("start the web page and the HTTP API")
    .argument("[folder...]", "folders to index and watch")
    .option("--port <n>", "0 picks a free one", numeric, DEFAULT_PORT)
    .option("--host <address>", "where to listen; beyond this machine, it needs FEWTAGS_TOKEN", DEFAULT_HOST)
    .option("--allow-host <a,b>", "more names that it is reached by, such as a proxy's", listed)
    .option("--max-megabytes <n>", "the largest upload", numeric, uploadBytes / 1e6)
    .option("--max-megapixels <n>", "the most pixels in an upload", numeric, uploadPixels / 1e6)
    .option("--queue <n>", "the most uploads at once; more get a 429", numeric, queue)
    .option("--immich <url>", "the server that IMMICH_API_KEY is for (default: the catalogue's only one)");
  return withMachineFlags(withWordFlags(withChoiceFlags(withExcludeFlag(withCatalogueFlag(command))))).action(run);
}

async function serverOptions(folders: string[], command: Command, onEvent: Listener): Promise<ServerOptions> {
  const { host, port, allowHost = [], maxMegabytes, maxMegapixels, queue, immich } = flagsOf<Flags>(command, FLAGS);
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
