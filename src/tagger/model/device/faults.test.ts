import { expect, test } from "vitest";
import { faultOf } from "./faults.js";

// What ONNX Runtime 1.31.1 gives on Mesa 22.3's lavapipe.
const NO_ADAPTER =
  "webgpu_context.cc:129 adapter_result.status == wgpu::RequestAdapterStatus::Success was false. " +
  "Failed to get a WebGPU adapter: No supported adapters\n";
const OLD_DRIVER = `error: XDG_RUNTIME_DIR is invalid or not set in the environment.
Warning: Vulkan shaderUniform*ArrayDynamicIndexing required.
 - While initializing adapter (backend=BackendType::Vulkan)
`;

test.each([
  [NO_ADAPTER, "", "Failed to get a WebGPU adapter: No supported adapters"],
  [NO_ADAPTER, OLD_DRIVER, "it refuses the graphics driver: Vulkan shaderUniform*ArrayDynamicIndexing required"],
  ["its process crashed (SIGSEGV)", OLD_DRIVER, "its process crashed (SIGSEGV)"],
])("a driver's log is quoted only where it explains the failure: %#", (message, log, cause) => {
  expect(faultOf("webgpu", message, log).cause).toBe(cause);
});

test.each([
  ["libcublasLt.so.13", /CUDA toolkit/],
  ["libcudnn.so.9", /cuDNN/],
  ["libcuda.so.1", /NVIDIA's driver/],
  ["libz.so.1", /nvidia-smi/],
])("a missing %s is named, with where to get it", (library, remedy) => {
  const log = `Failed to load library libonnxruntime_providers_cuda.so with error: ${library}: cannot open shared object file`;
  expect(faultOf("cuda", "Failed to load shared library", log)).toEqual({
    cause: `${library} was not found`,
    remedy: expect.stringMatching(remedy),
  });
});
