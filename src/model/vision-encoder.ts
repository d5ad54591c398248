import type { Pixels } from "../core/records.js";
import type { Tensor } from "../onnx/graph.js";
import { openSession, type Session } from "../onnx/session.js";

/** The paths of a converted vision tower. */
export interface VisionGraphs {
  backbone: string;
  pooling: string;
}

/** One backbone pass over a photo. */
export interface PatchFeatures {
  /** [patches, patches]: how alike two patches are, as a cosine. */
  affinity: Float32Array;
  /** Embeds sets of patches. `masks` is [sets, patches], 1 for a member; the result is [sets, dim], unit-length. */
  pool(masks: Float32Array): Promise<Float32Array>;
}

/** Runs one photo at a time, since 8-bit scales shared across a batch would let photos affect each other. */
export class VisionEncoder {
  private constructor(
    private readonly backbone: Session,
    private readonly pooling: Session,
  ) {}

  static async open(graphs: VisionGraphs): Promise<VisionEncoder> {
    return new VisionEncoder(await openSession(graphs.backbone), await openSession(graphs.pooling));
  }

  async features(pixels: Pixels): Promise<PatchFeatures> {
    const { logits, values, affinity } = await this.backbone.run({ pixels: pixelTensor(pixels) });
    const patches = values.shape[0];
    const pool = async (data: Float32Array) => {
      const masks = { data, shape: [data.length / patches, patches] };
      return (await this.pooling.run({ logits, values, masks })).embeddings.data;
    };
    return { affinity: affinity.data, pool };
  }

  /** The embedding of the whole photo. */
  async embed(pixels: Pixels): Promise<Float32Array> {
    const { affinity, pool } = await this.features(pixels);
    return pool(new Float32Array(Math.sqrt(affinity.length)).fill(1));
  }

  async release(): Promise<void> {
    await this.backbone.release();
    await this.pooling.release();
  }
}

export function pixelTensor({ size, data }: Pixels): Tensor<Uint8Array> {
  return { data, shape: [size, size, 3] };
}
