import { join } from "node:path";
import { expect, test } from "vitest";
import { failure, SAVED_AS, scratchFile, scratchFolder } from "../../../test/support/files.js";
import { readDataset } from "./dataset.js";

async function read(content) {
  const { tags, photos } = await readDataset(scratchFile("labels.csv", content));
  return photos.map((photo) => [photo.image, photo.split, ...[...photo.tags].map((tag) => tags[tag])]);
}

const clean = 'image,tags,split\nx/a.jpg,"dog, café",\nb.jpg,,val\n';
const expected = [
  ["x/a.jpg", "train", "dog", "café"],
  ["b.jpg", "validation"],
];

test.each(SAVED_AS)("reads a file saved with %s", async (_, save) => {
  expect(await read(save(clean))).toEqual(expected);
});

test.each([
  'Photos;;\n\nFile name;Keywords;Split\nx\\a.jpg;"dog;café";train\n;;\nb.jpg;;Valid',
  "id\timage_path\tlabels\tsubset\n0\tx/a.jpg\tdog|café\ttrain\n1\tb.jpg\t\tdev",
  "image,split,tags\nx/a.jpg,,dog,café\nimage,split,tags\nb.jpg,val",
  "image,tag,split\nx/a.jpg,dog,train\nb.jpg,,val\nx/a.jpg,café,train\nx/a.jpg,Dog,train",
  "image,tag 1,tag 2,split\nx/a.jpg,dog,café,\nb.jpg,,,val",
  `,image,tags,split\n0,x/a.jpg,"['dog', 'café']",train\n1,b.jpg,[],val`,
  "id,image,dog,café,notes,split\n0,x/a.jpg,1,1,blurred,train\n1,b.jpg,0,0,,val",
  "image;dog;café;split\nx/a.jpg;1,0;TRUE;train\nb.jpg;0,0;;val",
  "image,dog,café,split\nx/a.jpg,1.00E+00,x,train\nb.jpg,0.00E+00,,val",
])("reads %j", async (text) => {
  expect(await read(text)).toEqual(expected);
});

test("a 0/1 column is a tag whatever its title", async () => {
  expect(await read('file,image,label,set,"Gulls, Terns"\na.jpg,1,1,0,1')).toEqual([
    ["a.jpg", "train", "image", "label", "Gulls, Terns"],
  ]);
});

test("photos are found in images/", async () => {
  const folder = scratchFolder({ "labels.csv": clean, "images/b.jpg": "" });
  expect((await readDataset(folder)).photos[1].path).toBe(join(folder, "images/b.jpg"));
});

test.each([
  ["a.jpg,dog", 'expected a header such as "image,tags"'],
  ["image,tags", "line 1: there are no rows"],
  ["image,notes\na.jpg,nice", 'line 1: expected a "tags" column'],
  ["path,file,tags\nx,a.jpg,dog", 'both "path" and "file"'],
  ["image,tags,split\na.jpg,dog,cat,test", "line 2: there are more cells"],
  ["image,tags,split\na.jpg,dog,test\n\na.jpg,cat,train", 'line 4: this photo is in the "train" split'],
  ["image,dog,cat\na.jpg,1,0\nb.jpg,n/a,1", 'line 3: expected 0 or 1 under "dog"'],
  ["image,dog,cat\na.jpg,1,0.7", 'line 2: expected 0 or 1 under "cat"'],
  ["image,dog\na.jpg,1\nTotal,1", "line 3: expected a file name"],
  ['image,tags\na.jpg,"dog', "line 2"],
  [Buffer.from("image,tags\na.jpg,café", "latin1"), "save the file as UTF-8"],
])("refuses %j", async (text, message) => {
  await expect(read(text)).rejects.toEqual(failure("INVALID_DATASET", message));
});
