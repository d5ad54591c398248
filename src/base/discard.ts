import { MessageChannel } from "node:worker_threads";

const { port1: nowhere } = new MessageChannel();
nowhere.close();

/**
 * Frees the memory of arrays at once, and leaves them empty. V8 collects its whole heap whenever about 8 MB of dead
 * buffers have piled up, which would be several times a photo.
 */
export function discard(...arrays: Float32Array[]): void {
  nowhere.postMessage(null, [...new Set(arrays.map(({ buffer }) => buffer as ArrayBuffer))]);
}
