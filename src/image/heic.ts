import type { ColourCodes } from "./colour.js";
import { bytesFrom, call, heif, OUT, stringOf, wordsAt } from "./libheif.js";
import { checkSize } from "./limits.js";
import { canStandFor, type Picture, type Size, type Target, validOrientation } from "./picture.js";
import type { Bitmap } from "./render.js";
import { Shrinker } from "./shrinker.js";
import { asBuffer, type Reader, withReader } from "./source.js";
import { FIELD, readDirectories } from "./tiff.js";

const [RGB, RGBA, INTERLEAVED] = [1, 11, 10];
const EXIF = stringOf("Exif");
/** Each tile is an item, and libheif's own limit of 1,000 is reached at 250 megapixels. */
const MOST_ITEMS = 10_000;
const MOST_LISTED = 16;

/** Gives a thumbnail where one will do, and otherwise the main picture. */
export async function decode(read: Reader, size: number, target: Target): Promise<Bitmap> {
  const file = await read(0, size);
  const [context, copy] = [heif._heif_context_alloc(), heif._malloc(file.length)];
  const handles: number[] = [];
  try {
    heif.HEAPU8.set(file, copy);
    // heif_security_limits.max_items
    heif.HEAPU32[heif._heif_context_get_security_limits(context) / 4 + 7] = MOST_ITEMS;
    call("context_read_from_memory_without_copy", context, copy, file.length, 0);
    const main = call("context_get_primary_image_handle", context, OUT);
    handles.push(main);
    const original = sizeOf(main);
    checkSize(original, "any");
    const { turns } = transformsOf(context, main);
    // libheif applies irot and imir. A camera that writes them says the same again in Exif; some write only Exif.
    const orientation = turns.length > 0 ? 1 : await exifOrientationOf(main);
    const bitmapOf = (handle: number) => {
      const colour = colourOf(handle) ?? colourOf(main);
      return { original, orientation, ...colour, picture: shrink(context, handle, target) };
    };

    for (const id of wordsAt(OUT, heif._heif_image_handle_get_list_of_thumbnail_IDs(main, OUT, MOST_LISTED))) {
      try {
        const thumbnail = call("image_handle_get_thumbnail", main, id, OUT);
        handles.push(thumbnail);
        const isTurnedAlike = effectOf(transformsOf(context, thumbnail).turns) === effectOf(turns);
        if (isTurnedAlike && canStandFor(sizeOf(thumbnail), original, target)) return bitmapOf(thumbnail);
      } catch {
        // The main picture may be whole where its thumbnail is not.
      }
    }
    return bitmapOf(main);
  } finally {
    for (const handle of handles) heif._heif_image_handle_release(handle);
    heif._heif_context_free(context);
    heif._free(copy);
  }
}

function effectOf(turns: string[]): string {
  return turns.filter((turn) => turn !== "irot 0").join();
}

/** After the container's transforms. */
function sizeOf(handle: number): Size {
  return { width: heif._heif_image_handle_get_width(handle), height: heif._heif_image_handle_get_height(handle) };
}

function transformsOf(context: number, handle: number): { turns: string[]; isCropped: boolean } {
  const item = heif._heif_image_handle_get_item_id(handle);
  const properties = wordsAt(OUT, heif._heif_item_get_transformation_properties(context, item, OUT, MOST_LISTED));
  const turns = properties.flatMap((property) => {
    const type = Buffer.from(heif._heif_item_get_property_type(context, item, property).toString(16), "hex").toString();
    if (type === "irot") return `irot ${heif._heif_item_get_property_transform_rotation_ccw(context, item, property)}`;
    return type === "imir" ? `imir ${heif._heif_item_get_property_transform_mirror(context, item, property)}` : [];
  });
  return { turns, isCropped: turns.length < properties.length };
}

async function exifOrientationOf(handle: number): Promise<number> {
  const [block] = wordsAt(OUT, heif._heif_image_handle_get_list_of_metadata_block_IDs(handle, EXIF, OUT, 1));
  const length = block === undefined ? 0 : heif._heif_image_handle_get_metadata_size(handle, block);
  if (length < 4) return 1;
  const exif = asBuffer(bytesFrom(length, (pointer) => call("image_handle_get_metadata", handle, block, pointer)));
  // The block starts with the distance to its TIFF header.
  const [first] = await withReader(exif.subarray(4 + exif.readUInt32BE()), readDirectories);
  return validOrientation(first?.fields.get(FIELD.orientation));
}

function colourOf(handle: number): { icc?: Uint8Array; codes?: ColourCodes } | undefined {
  const length = heif._heif_image_handle_get_raw_color_profile_size(handle);
  const copyTo = (pointer: number) => call("image_handle_get_raw_color_profile", handle, pointer);
  const icc = length > 0 ? bytesFrom(length, copyTo) : undefined;
  try {
    const profile = call("image_handle_get_nclx_color_profile", handle, OUT);
    const [, primaries, transfer] = wordsAt(profile, 3);
    heif._heif_nclx_color_profile_free(profile);
    return { icc, codes: { primaries, transfer } };
  } catch {
    // libheif reports that there is none as an error.
    return icc && { icc };
  }
}

function shrink(context: number, handle: number, target: Target): Picture {
  const size = sizeOf(handle);
  const shrinker = new Shrinker(size, target);
  const add = (image: number, left: number, top: number) => {
    const plane = heif._heif_image_get_plane_readonly2(image, INTERLEAVED, OUT);
    const [width, height] = [
      heif._heif_image_get_width(image, INTERLEAVED),
      heif._heif_image_get_height(image, INTERLEAVED),
    ];
    shrinker.add({ width, height, data: heif.HEAPU8.subarray(plane) }, left, top, wordsAt(OUT, 1)[0]);
    heif._heif_image_release(image);
  };
  call("image_handle_get_image_tiling", handle, 1, OUT);
  const [, columns, rows, tileWidth, tileHeight, , , topOffset, leftOffset] = wordsAt(OUT, 9);
  // A crop, or an alpha picture, need not line up with the tiles.
  if (
    columns * rows <= 1 ||
    transformsOf(context, handle).isCropped ||
    heif._heif_image_handle_has_alpha_channel(handle)
  ) {
    checkSize(
      {
        width: heif._heif_image_handle_get_ispe_width(handle),
        height: heif._heif_image_handle_get_ispe_height(handle),
      },
      "untiled",
    );
    add(call("decode_image", handle, OUT, RGB, RGBA, 0), 0, 0);
    return shrinker.result();
  }
  checkSize({ width: tileWidth, height: tileHeight }, "untiled");
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      const tile = call("image_handle_decode_image_tile", handle, OUT, RGB, RGBA, 0, column, row);
      add(tile, column * tileWidth - leftOffset, row * tileHeight - topOffset);
    }
  }
  return shrinker.result();
}
