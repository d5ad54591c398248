import type { ProviderOptions } from "../../../base/onnx/session.js";
import type { Device } from "../../../base/records.js";

export type Accelerator = Exclude<Device, "cpu">;

/** How the backbone's graph is written for a provider. */
export interface GraphVariant {
  /** `fused` has ONNX Runtime's own attention and GELU. `standard` spells them out in ONNX's operators. */
  operators: "fused" | "standard";
  /** The most photos in one run. */
  batch: number;
  /** Whether every size is written into the graph, so that a short batch must be padded. */
  isFixed: boolean;
}

interface Provider extends GraphVariant {
  options: ProviderOptions;
  /** The systems for which onnxruntime-node includes it, as `platform/arch`. */
  systems: RegExp;
  systemNames: string;
  /** What to do when it will not start. */
  remedy: string;
}

/** ML Program, since the older format has no layer norm, and static shapes only. */
const COREML_FLAGS = 0x010 | 0x008;

/** In the order in which `auto` tries them. */
export const PROVIDERS: Record<Accelerator, Provider> = {
  cuda: {
    options: { executionProviders: ["cuda"] },
    operators: "fused",
    batch: 16,
    isFixed: false,
    systems: /^linux\/x64$/,
    systemNames: "Linux x64",
    remedy: "check that nvidia-smi lists a GPU, and in a container that the GPU is passed in",
  },
  // It compiles a model for one shape, and has neither fused operator.
  coreml: {
    options: { executionProviders: [{ name: "coreml", coreMlFlags: COREML_FLAGS }] },
    operators: "standard",
    batch: 1,
    isFixed: true,
    systems: /^darwin\//,
    systemNames: "macOS",
    remedy: "update macOS, or try --device webgpu",
  },
  // It plans a graph whole only when the shapes are known, has no tanh GELU, and forbids memory patterns.
  directml: {
    options: { executionProviders: ["dml"], enableMemPattern: false, executionMode: "sequential" },
    operators: "standard",
    batch: 4,
    isFixed: true,
    systems: /^win32\//,
    systemNames: "Windows",
    remedy: "it needs a DirectX 12 GPU; update the graphics driver",
  },
  // A small batch, since this is often an integrated GPU that also draws the screen. Its fused attention
  // is wrong on some drivers, by 6% on Mesa's lavapipe, where the standard operators are right.
  webgpu: {
    options: { executionProviders: ["webgpu"] },
    operators: "standard",
    batch: 4,
    isFixed: false,
    systems: /^(linux\/x64$|darwin\/|win32\/)/,
    systemNames: "Linux x64, macOS and Windows",
    remedy: "install or update the graphics driver, which on Linux must offer Vulkan",
  },
};

export const ACCELERATORS = Object.keys(PROVIDERS) as Accelerator[];

export function isOnThisSystem(name: Accelerator): boolean {
  return PROVIDERS[name].systems.test(`${process.platform}/${process.arch}`);
}
