import { createHash } from "node:crypto";
import { access, constants, readFile } from "node:fs/promises";
import { join } from "node:path";
import { FewtagsError, messageOf, readError } from "../../../base/errors.js";
import { writeWhole } from "../../../base/files.js";
import type { Listener } from "../../../base/records.js";
import { CUDA_LIBRARIES, hasCudaLibraries } from "./cuda-files.js";
import { type CudaPackage, cudaPackage, fetchPackage, librariesIn } from "./cuda-package.js";
import { isOnThisSystem, PROVIDERS } from "./providers.js";

export interface InstallOptions {
  /** The address of another NuGet feed's index, or the path of the package itself. */
  from?: string;
  /** What the package's SHA-256 must be, in hexadecimal. */
  sha256?: string;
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
  const { sha256 } = options;
  if (sha256 !== undefined && !/^[\da-f]{64}$/i.test(sha256)) {
    throw new FewtagsError("INVALID_OPTION", `--sha256 must be 64 hexadecimal digits, not '${sha256}'`);
  }
  if (hasCudaLibraries(folder) && !options.force) return false;
  await access(folder, constants.W_OK).catch((cause) => {
    const message = `cannot write in ${folder}: ${messageOf(cause)}; run this as the user who installed fewtags`;
    throw new FewtagsError("FILE_UNWRITABLE", message, { cause });
  });
  const wanted = cudaPackage();
  const bytes = await packageBytes(wanted, options);
  if (sha256) checkDigest(bytes, sha256.toLowerCase());
  const libraries = librariesIn(bytes, wanted, CUDA_LIBRARIES);
  for (const [at, name] of CUDA_LIBRARIES.entries()) await writeWhole(join(folder, name), libraries[at]);
  return true;
}

function checkDigest(bytes: Buffer, expected: string): void {
  const found = createHash("sha256").update(bytes).digest("hex");
  if (found === expected) return;
  const message = `the package's SHA-256 is ${found}, not ${expected}, so nothing was installed`;
  throw new FewtagsError("CHECKSUM_MISMATCH", message);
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
