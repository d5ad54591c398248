import { execFile } from "node:child_process";

/** Not `.ts`, which is more often source code, nor `.lrv`, a camera's small copy of the video beside it. */
export const VIDEO_NAME = /\.(mp4|m4v|mov|qt|3gp|3g2|mkv|webm|avi|wmv|asf|mpe?g|mts|m2ts|vob|flv|ogv|dv)$/i;

let found: Promise<boolean> | undefined;

/** Whether ffmpeg is on the PATH. It is looked for once. */
export function hasFfmpeg(): Promise<boolean> {
  found ??= new Promise((resolve, reject) => {
    execFile("ffmpeg", ["-version"], { timeout: 60_000, windowsHide: true }, (error) =>
      error ? reject(error) : resolve(0),
    );
  }).then(
    () => true,
    () => false,
  );
  return found;
}
