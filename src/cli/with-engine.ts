import { Engine } from "../tagger/engine.js";
import type { MachineOptions } from "../tagger/types.js";
import { showingEvents } from "./progress.js";

/** Opens an engine for a command's work, shows its events, and closes it. */
export function withEngine<T>(options: MachineOptions, work: (engine: Engine) => Promise<T>): Promise<T> {
  return showingEvents(async (onEvent) => {
    const engine = await Engine.open({ ...options, onEvent });
    try {
      return await work(engine);
    } finally {
      await engine.close();
    }
  });
}
