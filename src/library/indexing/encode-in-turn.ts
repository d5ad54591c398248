import type { Gate } from "../../base/concurrency.js";
import type { BagEncoder } from "../../base/records.js";
import type { PhotoSource } from "../../tagger/decode/decode.js";
import { type Sight, see } from "../../tagger/sight.js";

/** As `see`, but it holds a place in the gate while it decodes, so that hundreds may wait for workers and few decode. */
export function seeInTurn(gate: Gate, encoder: BagEncoder, photo: PhotoSource, signal?: AbortSignal): Promise<Sight> {
  return new Promise((resolve, reject) => {
    const decode = () =>
      new Promise<void>((leave) => {
        const encode: BagEncoder["encode"] = (...args) => {
          leave();
          return encoder.encode(...args);
        };
        see({ id: encoder.id, size: encoder.size, encode }, photo, signal).then(resolve, reject).finally(leave);
      });
    gate.run(decode, signal).catch(reject);
  });
}
