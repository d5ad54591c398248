import { statSync } from "node:fs";
import { join } from "node:path";
import { runtimeFolder } from "../../../base/onnx/session.js";

/** What onnxruntime-node needs for CUDA and does not include. The provider comes last, as it is installed. */
export const CUDA_LIBRARIES = ["libonnxruntime_providers_shared.so", "libonnxruntime_providers_cuda.so"];

/** The runtime looks for them only beside itself. */
export function cudaFolder(): string {
  return join(runtimeFolder(), "bin/napi-v6/linux/x64");
}

/** An empty file is a placeholder from scripts/skip-cuda-download.js. */
export function hasCudaLibraries(folder = cudaFolder()): boolean {
  return CUDA_LIBRARIES.every((name) => statSync(join(folder, name), { throwIfNoEntry: false })?.size);
}
