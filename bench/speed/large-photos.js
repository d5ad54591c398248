import { join } from "node:path";
import sharp from "sharp";

const SIZE = { width: 4000, height: 3000 };

/** Enlarges photos to 12 MP in `folder`. Grain makes the files as large, and as slow to decode, as a camera's. */
export async function largeCopies(photos, folder) {
  const noise = { type: "gaussian", mean: 128, sigma: 6 };
  const grain = await sharp({ create: { ...SIZE, channels: 3, noise } })
    .raw()
    .toBuffer();
  const copies = [];
  for (const [index, photo] of photos.entries()) {
    const path = join(folder, `${index}.jpg`);
    await sharp(photo.path)
      .resize({ ...SIZE, fit: "fill" })
      .composite([{ input: grain, raw: { ...SIZE, channels: 3 }, blend: "overlay" }])
      .jpeg({ quality: 92, optimiseCoding: false })
      .toFile(path);
    copies.push({ path });
  }
  return copies;
}
