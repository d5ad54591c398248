import { access, constants, readFile } from "node:fs/promises";
import { join } from "node:path";
import { FewtagsError, messageOf, readError } from "../core/errors.js";
import { writeWhole } from "../core/files.js";
import type { Listener } from "../core/records.js";
import { CUDA_LIBRARIES, hasCudaLibraries } from "./cuda-files.js";
import { type CudaPackage, cudaPackage, fetchPackage, librariesIn } from "./cuda-package.js";
import { isOnThisSystem, PROVIDERS } from "./providers.js";

export interface InstallOptions {
  /** The address of another NuGet feed's index, or the path of the package itself. */
  from?: string;
  /** Replaces libraries that are already there. */
  force?: boolean;
  offline?: boolean;
  onEvent?: Listener;
}

/** Puts ONNX Runtime's CUDA provider in `folder`. False if it was there already. */
export async function installCuda(folder: string, options: InstallOptions = {}): Promise<boolean> {
  if (!isOnThisSystem("cuda")) {
    throw new FewtagsError("DEVICE_UNAVAILABLE", `cuda runs only on ${PROVIDERS.cuda.systemNames}; use --device auto`);
  }
  if (hasCudaLibraries(folder) && !options.force) return false;
  await access(folder, constants.W_OK).catch((cause) => {
    const message = `cannot write in ${folder}: ${messageOf(cause)}; run this as the user who installed fewtags`;
    throw new FewtagsError("FILE_UNWRITABLE", message, { cause });
  });
  const wanted = cudaPackage();
  const libraries = librariesIn(await packageBytes(wanted, options), wanted, CUDA_LIBRARIES);
  for (const [at, name] of CUDA_LIBRARIES.entries()) await writeWhole(join(folder, name), libraries[at]);
  return true;
}

async function packageBytes(wanted: CudaPackage, { from = wanted.feed, offline, onEvent }: InstallOptions) {
  if (!/^https?:\/\//i.test(from)) return readFile(from).catch((cause) => Promise.reject(readError(from, cause)));
  // The address is not shown, since it may hold a secret.
  if (!URL.canParse(from) || new URL(from).username || new URL(from).password) {
    throw new FewtagsError("INVALID_OPTION", "--from must be a file, or an address with no password");
  }
  if (offline) {
    throw new FewtagsError(
      "OFFLINE",
      `fetching is off; get the NuGet package ${wanted.name} ${wanted.version} elsewhere, and give its file with --from`,
    );
  }
  return fetchPackage({ ...wanted, feed: from }, onEvent);
}
