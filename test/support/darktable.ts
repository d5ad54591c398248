import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import Database from "libsql";
import sharp from "sharp";
import { scratchFolder } from "./files.js";

const IMAGES = `
  SELECT id, filename, version, flags & 15 AS rating, datetime_taken AS taken, latitude, longitude, altitude, lens,
    orientation, history_end AS edits
  FROM images ORDER BY filename, version`;

/** The real darktable, with settings and a library of its own, driven through Lua without its window. */
export async function startDarktable() {
  const home = scratchFolder();
  // darktable-cli runs a script only on its way to exporting a picture.
  const idle = join(home, "idle.png");
  await sharp({ create: { width: 8, height: 8, channels: 3, background: "#808080" } }).toFile(idle);
  const library = join(home, "library.db");
  return {
    /** Runs Lua, in which `dt` is darktable and `image(name, version)` finds a photo in its library. */
    async run(script) {
      const done = join(scratchFolder(), "done");
      const lua = `
        local dt = require "darktable"
        local function image(name, version)
          for _, each in ipairs(dt.database) do
            if each.filename == name and each.duplicate_index == (version or 0) then return each end
          end
        end
        ${script}
        io.open([[${done}]], "w"):close()`;
      const { stdout, stderr } = await promisify(execFile)("darktable-cli", [
        ...[idle, `${done}.jpg`, "--core", "--disable-opencl", "--configdir", home, "--cachedir", home],
        // As in a new darktable. Only the command turns it off.
        ...["--library", library, "--conf", "write_sidecar_files=on import", "--luacmd", lua],
      ]);
      try {
        readFileSync(done);
      } catch {
        throw new Error(`the script did not finish:\n${stdout}${stderr}`);
      }
    },
    /** What its library holds on each photo and duplicate, by name and version. */
    shown() {
      const database = new Database(library);
      database.exec(`ATTACH '${join(home, "data.db")}' AS data`);
      const column = (query, id) => database.prepare(query).raw().all(id).flat();
      const images = database
        .prepare(IMAGES)
        .all()
        .filter(({ filename }) => filename !== "idle.png");
      const shown = images.map(({ id, filename, version, ...rest }) => [
        version ? `${filename} ${version}` : filename,
        {
          ...rest,
          texts: column("SELECT key || ' ' || value FROM meta_data WHERE id = ? AND trim(value) <> '' ORDER BY 1", id),
          labels: column("SELECT color FROM color_labels WHERE imgid = ? ORDER BY 1", id),
          keywords: column(
            "SELECT name FROM tagged_images JOIN data.tags ON id = tagid WHERE imgid = ? AND name NOT LIKE 'darktable|%' ORDER BY 1",
            id,
          ),
        },
      ]);
      database.close();
      return Object.fromEntries(shown);
    },
  };
}

/** Lua that adds photos to the library, or reads again those that are there. */
export const importing = (paths) => paths.map((path) => `dt.database.import([[${path}]])`).join("\n");
