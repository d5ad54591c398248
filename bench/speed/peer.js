// Installs the PyTorch peer in the cache folder, apart from the product. PEER_PYTHON names a Python that has it already.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { digestOf } from "../../dist/base/digest.js";
import { packagePath } from "../../dist/base/files.js";
import { cacheFolder } from "../../dist/base/options/folders.js";

const run = (program, ...args) => execFileSync(program, args, { stdio: "inherit" });

/** Returns a function that gives the command line for one of peer.py's modes. */
export function preparePeer(words) {
  const folder = join(cacheFolder(), "peer");
  const [script, labels] = [packagePath("bench/speed/peer.py"), join(folder, `${digestOf(words)}.pt`)];
  const python = process.env.PEER_PYTHON ?? join(folder, "bin", "python");
  if (!existsSync(labels) || !(process.env.PEER_PYTHON || existsSync(python))) {
    mkdirSync(folder, { recursive: true });
    if (!process.env.PEER_PYTHON) {
      run("python3", "-m", "venv", folder);
      run(python, "-m", "pip", "install", "--quiet", "-r", packagePath("bench/speed/requirements.txt"));
    }
    run(python, script, "embed", labels, ...words);
  }
  return (mode, ...args) => [python, script, mode, labels, ...args];
}
