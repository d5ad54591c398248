import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import { FewtagsError, messageOf } from "../errors.js";
import { exists, readText } from "../files.js";
import { defaultConfigPath } from "./folders.js";
import { CONFIG_OPTIONS, checkOptions, namesFile } from "./options.js";

const CONFIG_VERSION = 1;
const MAX_MEGABYTES = 5;

/** The options in a config file: the one chosen, else FEWTAGS_CONFIG, else the user's own if there is one. */
export async function readConfig(chosen?: string): Promise<Record<string, unknown>> {
  const named = chosen ?? (process.env.FEWTAGS_CONFIG || undefined);
  const path = named ?? defaultConfigPath();
  if (named === undefined && !(await exists(path))) return {};
  const text = await readText(path, MAX_MEGABYTES);
  try {
    const content = text.trim() ? JSON.parse(text) : {};
    if (content?.constructor !== Object) throw new Error("it must hold a JSON object");
    const { version = CONFIG_VERSION, ...given } = content;
    if (version !== CONFIG_VERSION)
      throw new Error(`it has version ${JSON.stringify(version)}, and this release reads ${CONFIG_VERSION}`);
    const options = checkOptions<Record<string, unknown>>(given, CONFIG_OPTIONS);
    for (const [option, value] of Object.entries(options)) {
      if (namesFile(option, value)) {
        options[option] = resolve(dirname(path), value.replace(/^~(?=[/\\])/, homedir));
      }
    }
    return options;
  } catch (cause) {
    const problem = messageOf(cause)
      .replace(/\s+/g, " ")
      .replace(/at position (\d+).*/, (_, at) => `on line ${text.slice(0, Number(at)).split(/\r\n|\r|\n/).length}`);
    throw new FewtagsError("INVALID_CONFIG", `${path}: ${problem}`, { cause });
  }
}
