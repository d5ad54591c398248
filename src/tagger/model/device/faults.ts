import { stripVTControlCharacters } from "node:util";
import { type Accelerator, PROVIDERS } from "./providers.js";

/** Why a device cannot be used, and what to do about it. */
export interface Fault {
  cause: string;
  remedy: string;
}

const MAX_CHARACTERS = 300;

/** ONNX Runtime's message, without the source file and the C++ that come before it. */
export function causeIn(message: string): string {
  const line = stripVTControlCharacters(message).replace(/\s+/g, " ").trim();
  const gist = /(CUDA failure \d+: [^;]*)/.exec(line)?.[1] ?? line.replace(/^.*(was false\.|FAIL :) /, "");
  return gist.trim().replace(/\.$/, "").slice(0, MAX_CHARACTERS);
}

/** `log` is what the provider printed, which alone names a library that could not be loaded or a feature that a driver lacks. */
export function faultOf(name: Accelerator, message: string, log: string): Fault {
  const missing = /(lib[\w.+-]+\.so[\d.]*): cannot open shared object file/.exec(`${message}\n${log}`)?.[1];
  const { remedy } = PROVIDERS[name];
  if (missing) return { cause: `${missing} was not found`, remedy: remedyFor(missing) ?? remedy };
  // WebGPU also prints this of a driver that it passes over for a better one.
  const driverWarning =
    /No supported adapters/.test(message) && /Warning: (.+)\s+- While initializing adapter/.exec(log)?.[1];
  return {
    cause: driverWarning ? `it refuses the graphics driver: ${causeIn(driverWarning)}` : causeIn(message),
    remedy,
  };
}

function remedyFor(library: string): string | undefined {
  if (library.startsWith("libvulkan")) return "install the Vulkan loader (libvulkan1) and your GPU's Vulkan driver";
  if (library.startsWith("libcuda.")) return "install NVIDIA's driver, and in a container pass the GPU in";
  if (library.startsWith("libcudnn")) return "install NVIDIA's cuDNN, or add its folder to LD_LIBRARY_PATH";
  if (/^lib(cu|nv)/.test(library)) return "install NVIDIA's CUDA toolkit, or add its folder to LD_LIBRARY_PATH";
  return undefined;
}
