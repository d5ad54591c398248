// An owner who does things to a library at random, and a model of what they meant. It knows nothing of the journal.
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { DC, edit, LR } from "./keywords.js";

export const WORDS = ["bus", "street", "tree"];
const NAMES = ["Rex", "Anna", "Tom"];
const MAX_PHOTOS = 4;

/**
 * A picture is `{ verdicts, removed }`, which its copies share. A file is `{ keywords, original }`: the owner's
 * keywords in it, and what undoing everything must leave: bytes, null for no file, or undefined once someone else has
 * changed it with our keywords in it.
 */
export class Owner {
  /** By key: `{ picture, files: [photo, sidecar], editedFrom, saved }`. */
  photos = new Map();
  /** By key, the bytes of what is excluded. */
  secrets = new Map();
  embeds = false;
  /** Files have moved or changed since the last index. */
  isDirty = true;
  /** The last write, while nothing else has touched a file. */
  last = undefined;
  count = 0;

  /** `paint(parent)` gives a new picture's bytes and a handle, and `killing(work)` cuts some work short. */
  constructor({ library, root, random, paint, killing }) {
    Object.assign(this, { library, root, random, paint, killing, folder: join(root, "photos") });
  }

  pick = (items) => [...items][Math.floor(this.random() * [...items].length)];
  at = (key) => join(this.folder, key);
  read = (key) => (existsSync(this.at(key)) ? readFileSync(this.at(key), "latin1") : null);
  namesOf = (key) => [key, `${key}.xmp`];
  newKey = () => `${this.pick(["", "sub/"])}${++this.count}.jpg`;

  contents() {
    const names = readdirSync(this.folder, { recursive: true }).filter((name) => statSync(this.at(name)).isFile());
    return Object.fromEntries(names.map((name) => [name, this.read(name)]));
  }

  /** Each file's nested keywords, for the story of a failure. */
  describe() {
    const wordsIn = (text) => /<lr:hierarchicalSubject>.*<\/lr/s.exec(text)?.[0].match(/(?<=<rdf:li>)[^<]+/g) ?? [];
    return Object.entries(this.contents())
      .flatMap(([name, text]) =>
        name.startsWith("private") ? [] : `${name}[${wordsIn(text).join().replaceAll("fewtags|", "")}]`,
      )
      .join(" ");
  }

  async begin() {
    for (const name of ["sub", "private"]) mkdirSync(this.at(name), { recursive: true });
    for (const key of ["private/secret.jpg", this.newKey(), this.newKey()]) {
      const { bytes, look } = await this.paint();
      writeFileSync(this.at(key), bytes);
      const files = [bytes.toString("latin1"), null].map((original) => ({ keywords: [], original }));
      if (key.startsWith("private")) this.secrets.set(key, this.read(key));
      else this.photos.set(key, { picture: { look, verdicts: new Map(), removed: new Set() }, files });
    }
    for (const _ of [1, 2]) await this.keyword();
    await this.indexed(() => this.library.index([this.folder], { exclude: ["private"] }));
  }

  /** Runs some work that indexes, and mends what the run could not decide, as it asks. */
  async indexed(work) {
    const report = await work();
    const { verdicts, failed } = report.index ?? report;
    expect([failed, report.failed]).toEqual([0, 0]);
    for (const [key, photo] of this.photos) {
      if (verdicts.some(({ status, from }) => status === "undecided" && from === photo.editedFrom)) {
        await this.library.review([this.at(key)], { from: photo.editedFrom });
        report.isMended = true;
      }
      Object.assign(photo, { editedFrom: undefined, indexedAt: this.at(key) });
    }
    this.isDirty = false;
    this.noted(report);
    return report;
  }

  /** Only a keyword that the owner took out, and has not spoken of since, may count as rejected. */
  noted({ findings = [] }) {
    for (const { photo, rejected } of findings)
      for (const word of rejected) {
        const { picture } = this.photos.get(photo.slice(this.folder.length + 1));
        expect([...picture.removed], `${word} of ${photo}`).toContain(word);
        picture.verdicts.set(word, "rejected");
      }
  }

  index = () => this.indexed(() => this.library.index([this.folder]));

  async say(choose) {
    if (this.isDirty) await this.index();
    const [key, { picture }] = this.pick(this.photos);
    const { tags } = await this.library.photo(this.at(key));
    const [review, verdicts] = choose(tags.map(({ name }) => name));
    await this.library.review([this.at(key)], review);
    for (const [word, verdict] of verdicts) {
      picture.verdicts.set(word, verdict);
      picture.removed.delete(word);
    }
  }

  judge(act, verdict) {
    const word = this.pick([...WORDS, ...NAMES]);
    return this.say(() => [{ [act]: [word] }, [[word, verdict]]]);
  }

  accept = () => this.judge("accept", "accepted");
  reject = () => this.judge("reject", "rejected");
  reset = () => this.judge("reset", undefined);
  rename = () =>
    this.say((shown) => {
      const [from, to] = [this.pick(shown), this.pick(NAMES)];
      return from
        ? [
            { rename: { from, to } },
            [
              [from, "rejected"],
              [to, "accepted"],
            ],
          ]
        : [{}, []];
    });

  async write(how = {}) {
    const [before, embedded] = [this.contents(), this.embeds];
    this.embeds = how.embed ?? this.embeds;
    const report = await this.indexed(() => this.library.write([this.folder], { for: "darktable", ...how }));
    this.last = report.run && !this.wasKilled ? { run: report.run, before, embedded } : undefined;
    this.wasKilled = false;
    // A removal that is found in one copy reaches the others in the next write.
    if (report.isMended || report.rejected > 0) return;
    for (const [key, { picture, files }] of this.photos) {
      const texts = this.namesOf(key)
        .map(this.read)
        .filter((text, at) => text && (at === 1 || this.embeds));
      const has = (word) => texts.map((text) => text.includes(`>fewtags|${word}<`));
      for (const [word, verdict] of picture.verdicts) {
        if (verdict) expect(has(word), `${word} in ${key}`).not.toContain(verdict === "rejected");
        if (verdict === "accepted") expect(this.namesOf(key).map(this.read).join(), key).toContain(`>fewtags|${word}<`);
      }
      // A sidecar with our keywords hides none that are in the photo.
      if (this.read(`${key}.xmp`)?.includes("fewtags|"))
        for (const word of files[0].keywords) expect(this.read(`${key}.xmp`), key).toContain(`>${word}<`);
    }
  }

  embed = () => this.write({ embed: true });

  async dryRun() {
    const state = async () => [this.contents(), (await this.library.status()).writing];
    const before = await state();
    if (this.isDirty) await this.index();
    const how = { for: "digikam", embed: true, root: false, dryRun: true };
    await this.library.write([this.at(this.pick(["", "sub"]))], how, { exclude: [this.pick(["sub", "*.jpg", "x"])] });
    await this.library.undo([this.folder], { dryRun: true });
    const after = await state();
    expect(after[0]).toEqual(before[0]);
    if (!this.hasMoved) expect(after[1]).toEqual(before[1]);
  }

  /** What an undo puts back cannot be told from what an application saved before it. */
  async undoing(options) {
    if (this.isDirty && [...this.photos.values()].some(({ editedFrom }) => editedFrom)) await this.index();
    const report = await this.library.undo([this.folder], options);
    expect(report.failed).toBe(0);
    this.noted(report);
    for (const photo of this.photos.values()) photo.saved = undefined;
    this.last = undefined;
  }

  async undoLast() {
    if (!this.last) return this.undoing({ tag: [this.pick([...WORDS, ...NAMES])] });
    const { run, before, embedded } = this.last;
    await this.undoing({ run });
    this.embeds = embedded;
    expect(this.contents()).toEqual(before);
  }

  async undo() {
    if (this.hasMoved && this.isDirty) await this.index();
    await this.undoing({});
    Object.assign(this, { embeds: false, wasKilled: false });
    for (const [key, { files }] of this.photos)
      for (const [at, name] of this.namesOf(key).entries()) {
        expect(this.read(name) ?? "", name).not.toContain("fewtags|");
        if (files[at].original !== undefined) expect(this.read(name), name).toEqual(files[at].original);
        files[at].original = this.read(name);
      }
    expect(Object.keys(this.contents()).filter((name) => name.includes(".fewtags-"))).toEqual([]);
  }

  async kill() {
    if (this.isDirty) await this.index();
    // What a killed run inferred would be in no report.
    if ([...this.photos.values()].some(({ picture }) => picture.removed.size > 0)) await this.write();
    const isWrite = this.random() < 0.7;
    const { library, folder } = this;
    const isDone = await this.killing(() =>
      isWrite ? library.write([folder], { for: "darktable" }) : library.undo([folder]),
    );
    if (!isWrite) for (const photo of this.photos.values()) photo.saved = undefined;
    Object.assign(this, { last: undefined, wasKilled: true, embeds: this.embeds && (isWrite || !isDone) });
  }

  /** Another program changes one of a photo's files. */
  async outside(key, at, change) {
    const { files } = this.photos.get(key);
    const name = this.namesOf(key)[at];
    const before = this.read(name) ?? "";
    await change(this.at(name), files[at]);
    files[at].original = this.read(name).includes("fewtags|") ? undefined : this.read(name);
    // Our copy in the other file may now be the last of one of the owner's keywords, and must then stay.
    const [now, other] = [this.read(name), this.read(this.namesOf(key)[1 - at]) ?? ""];
    const isLast = (word) => !now.includes(word) && other.includes(word);
    if (before.match(/>Mine \d+</g)?.some(isLast)) files[1 - at].original = undefined;
    this.last = undefined;
  }

  keyword = () =>
    this.outside(this.pick(this.photos.keys()), this.pick([0, 1]), (path, file) => {
      file.keywords = [...file.keywords, `Mine ${++this.count}`];
      return edit(path, ...[DC, LR].map((field) => `-${field}+=${file.keywords.at(-1)}`));
    });

  async remove() {
    if (this.isDirty) await this.index();
    const [[key, { picture }], at] = [this.pick(this.photos), this.pick([0, 1])];
    const word = this.pick([...(this.read(this.namesOf(key)[at]) ?? "").matchAll(/>fewtags\|(\w+)</g)])?.[1];
    if (!word) return;
    picture.removed.add(word);
    await this.outside(key, at, (path) => edit(path, `-${LR}-=fewtags|${word}`, `-${DC}-=${word}`));
    this.photos.get(key).files[at].original = undefined;
  }

  strip = () =>
    this.outside(this.pick(this.photos.keys()), 0, (path, file) => {
      file.keywords = [];
      return edit(path, "-all=");
    });

  /** An application reads a sidecar, or saves over it what it read then. */
  async overwrite() {
    const [key, photo] = this.pick(this.photos);
    const [name, file] = [`${key}.xmp`, photo.files[1]];
    if (!photo.saved) photo.saved = this.read(name) ? { ...file, text: this.read(name) } : undefined;
    else {
      const { text, keywords } = photo.saved;
      // One tag that we chose and the application never saw looks just like one that the owner took out.
      for (const word of WORDS) if (photo.picture.verdicts.get(word) !== "accepted") photo.picture.removed.add(word);
      for (const word of photo.saved.removed ?? []) photo.picture.removed.add(word);
      await this.outside(key, 1, (path) => writeFileSync(path, text, "latin1"));
      Object.assign(photo, { saved: undefined, files: [photo.files[0], { ...file, keywords }] });
    }
    if (photo.saved) photo.saved.removed = [...photo.picture.removed];
  }

  async edit() {
    if (this.isDirty) await this.index();
    const [key, photo] = this.pick(this.photos);
    const { look, verdicts, removed } = photo.picture;
    const edited = await this.paint(look);
    await this.outside(key, 0, async (path, file) => {
      const old = join(this.root, "old.jpg");
      renameSync(path, old);
      writeFileSync(path, edited.bytes);
      if (this.random() < 0.5) await edit(path, "-tagsFromFile", old, "-xmp");
      else file.keywords = [];
    });
    photo.picture = { look: edited.look, verdicts: new Map(verdicts), removed: new Set(removed) };
    Object.assign(photo, { editedFrom: photo.indexedAt, saved: undefined });
    this.isDirty = true;
    if (this.random() < 0.4) this.renameFiles(key, this.newKey());
  }

  renameFiles(from, to) {
    for (const end of ["", ".xmp"])
      if (existsSync(this.at(from + end))) renameSync(this.at(from + end), this.at(to + end));
    this.photos.set(to, this.photos.get(from));
    this.photos.delete(from);
    Object.assign(this, { isDirty: true, last: undefined });
  }

  /** A photo to a new name, two to each other's, or the whole folder. */
  async move() {
    if ([...this.photos.values()].some(({ editedFrom }) => editedFrom)) await this.index();
    const [kind, a, b, free] = [
      this.random(),
      this.pick(this.photos.keys()),
      this.pick(this.photos.keys()),
      this.newKey(),
    ];
    if (kind < 0.2) {
      if (this.isDirty) await this.index();
      const folder = join(this.root, `photos-${this.count}`);
      renameSync(this.folder, folder);
      Object.assign(this, { folder, isDirty: true, hasMoved: true, last: undefined });
      return this.random() < 0.5 ? this.index() : this.write();
    }
    this.renameFiles(a, free);
    if (kind < 0.6 || a === b) return;
    this.renameFiles(b, a);
    if (kind < 0.8) this.renameFiles(free, b);
  }

  async copy() {
    if ([...this.photos.values()].some(({ editedFrom }) => editedFrom)) await this.index();
    const [key, { picture, files }] = this.pick(this.photos);
    const isSecret = this.photos.size === MAX_PHOTOS || this.random() < 0.3;
    const to = isSecret ? `private/${++this.count}.jpg` : this.newKey();
    const ends = ["", ".xmp"].filter((end) => this.read(key + end) && (!end || this.random() < 0.5));
    for (const end of ends) {
      copyFileSync(this.at(key + end), this.at(to + end));
      if (isSecret) this.secrets.set(to + end, this.read(to + end));
    }
    const sidecar = ends.length > 1 ? { ...files[1] } : { keywords: [], original: null };
    // Parted from the sidecar, a photo has the last copies of the keywords there.
    const hasLast =
      ends.length === 1 &&
      this.read(key)
        .match(/>Mine \d+</g)
        ?.some((word) => !files[0].original?.includes(word));
    if (!isSecret)
      this.photos.set(to, { picture, files: [{ ...files[0], ...(hasLast && { original: undefined }) }, sidecar] });
    Object.assign(this, { isDirty: true, last: undefined });
  }

  /** What must hold after every step. */
  async check() {
    const secrets = Object.entries(this.contents()).filter(([name]) => name.startsWith("private"));
    expect(Object.fromEntries(secrets)).toEqual(Object.fromEntries(this.secrets));
    for (const [key, { picture, files }] of this.photos) {
      for (const [at, name] of this.namesOf(key).entries())
        for (const word of files[at].keywords) expect(this.read(name), name).toContain(`>${word}<`);
      if (this.isDirty) continue;
      const { tags } = await this.library.photo(this.at(key));
      const expected = [...WORDS, ...NAMES].flatMap((word) => {
        const verdict = picture.verdicts.get(word);
        return verdict === "accepted" ? `${word}!` : !verdict && WORDS.includes(word) ? word : [];
      });
      expect(tags.map(({ name, reviewed }) => name + (reviewed ? "!" : "")).sort(), key).toEqual(expected.sort());
    }
  }
}

export const ACTS = {
  ...{ index: 2, accept: 3, reject: 2, reset: 1, rename: 2, write: 6, embed: 1, undo: 1, undoLast: 2, dryRun: 1 },
  ...{ move: 3, copy: 2, edit: 2, strip: 1, overwrite: 3, keyword: 1, remove: 1, kill: 2 },
};
