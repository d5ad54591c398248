import { createRequire } from "node:module";
import { elementTypeOf, type Graph, type Tensor, type TensorData } from "./graph.js";

type Runtime = typeof import("onnxruntime-node");

export interface Session {
  /** Blocks its thread until the results are ready. The runtime refuses inputs that lie in shared memory. */
  run(inputs: Record<string, Tensor<TensorData>>): Promise<Record<string, Tensor>>;
  release(): Promise<void>;
}

const require = createRequire(import.meta.url);

/** ONNX Runtime reports usage unless this is set before it loads. It has no effect inside a worker. */
export function disableTelemetry(): void {
  process.env.ORT_DISABLE_TELEMETRY = "1";
}

export function runtimeVersion(): string {
  return require("onnxruntime-node/package.json").version;
}

/** Opens a graph, or the path of a saved one. */
export async function openSession(source: Graph | string, threads = 1): Promise<Session> {
  disableTelemetry();
  const runtime: Runtime = require("onnxruntime-node");
  const options = {
    intraOpNumThreads: threads,
    interOpNumThreads: 1,
    logSeverityLevel: 4,
    extra: { session: { intra_op: { allow_spinning: "0" } } },
  } as const;
  const session = await (typeof source === "string"
    ? runtime.InferenceSession.create(source, options)
    : runtime.InferenceSession.create(source.serialise().model, options));
  return {
    async run(inputs) {
      const feeds = Object.entries(inputs).map(([name, { data, shape }]) => [
        name,
        new runtime.Tensor(elementTypeOf(data), data, shape),
      ]);
      const results = Object.entries(await session.run(Object.fromEntries(feeds)));
      return Object.fromEntries(
        results.map(([name, { data, dims }]) => [name, { data: data as Float32Array, shape: dims }]),
      );
    },
    release: () => session.release(),
  };
}
