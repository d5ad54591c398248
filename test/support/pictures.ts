import sharp from "sharp";

export function flatPicture(width, height, background = "#000000") {
  return sharp({ create: { width, height, channels: 3, background } });
}

/** A file's size, and `lightAt`, the mean of a pixel's channels. */
export async function inspectPicture(source) {
  const { data, info } = await sharp(source).raw().toBuffer({ resolveWithObject: true });
  const { width, height, channels } = info;
  const lightAt = (x, y) => {
    const start = (Math.floor(y) * width + Math.floor(x)) * channels;
    return (data[start] + data[start + 1] + data[start + 2]) / 3;
  };
  return { width, height, lightAt };
}
