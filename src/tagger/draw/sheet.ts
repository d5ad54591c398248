import { renderPhoto } from "../decode/decode.js";
import { Canvas, flow, INK, MUTED, RULE } from "./canvas.js";

interface SheetRow {
  path: string;
  truth: readonly string[];
  methods: readonly { name: string; tags: readonly { name: string; right: boolean }[] }[];
}

interface Chip {
  name: string;
  style: { ink: string; background: string; mark?: string };
}

const WIDTH = 1120;
const MARGIN = 20;
const PHOTO_SIDE = 240;
const NAMES_LEFT = 2 * MARGIN + PHOTO_SIDE;
const MAX_NAME_WIDTH = 260;
const CHIP_HEIGHT = 26;
const GAP = 6;
const PADDING = 9;
const MARK_WIDTH = 17;
const TRUE = { ink: INK, background: "#eceff3" };
/** The marks, a tick and a cross, are paths from the middle of their left side. */
const RIGHT = { ink: "#0b5d3b", background: "#d5f2e3", mark: "m0 0l4 4l7-8.5" };
const WRONG = { ink: "#a3261b", background: "#fde4e0", mark: "m1-4.5l9 9m0-9l-9 9" };

/** A PNG with one photo a row, beside its true tags and each method's tags, ticked or crossed. */
export async function drawSheet(rows: readonly SheetRow[]): Promise<Buffer> {
  const canvas = new Canvas();
  const listsOf = async ({ truth, methods }: SheetRow) => [
    {
      title: await canvas.text("True tags", 14, MUTED, MAX_NAME_WIDTH),
      chips: truth.map((name) => ({ name, style: TRUE })),
    },
    ...(await Promise.all(
      methods.map(async ({ name, tags }) => ({
        title: await canvas.text(name, 14, INK, MAX_NAME_WIDTH),
        chips: tags.map((tag) => ({ name: tag.name, style: tag.right ? RIGHT : WRONG })),
      })),
    )),
  ];
  const lists = await Promise.all(rows.map(listsOf));
  const chipsLeft = NAMES_LEFT + Math.max(0, ...lists.flat().map(({ title }) => title.width)) + MARGIN;
  let top = 0;
  for (const [index, { path }] of rows.entries()) {
    if (index > 0) canvas.stroke(`M${MARGIN} ${top + 0.5}H${WIDTH - MARGIN}`, RULE, 1);
    top += MARGIN;
    const photo = await renderPhoto(path, PHOTO_SIDE);
    canvas.place(photo, MARGIN + PHOTO_SIDE / 2, top + photo.height / 2, 0.5);
    let y = top;
    for (const { title, chips } of lists[index]) {
      canvas.place(title, NAMES_LEFT, y + CHIP_HEIGHT / 2);
      y = (await drawChips(canvas, chips, chipsLeft, y)) + 2 * GAP;
    }
    top = Math.max(top + photo.height, y - 2 * GAP) + MARGIN;
  }
  return canvas.toPng(WIDTH, Math.max(top, MARGIN));
}

/** Returns where their last line ends. */
async function drawChips(canvas: Canvas, chips: readonly Chip[], left: number, top: number): Promise<number> {
  const maxWidth = WIDTH - MARGIN - left;
  if (chips.length === 0) canvas.place(await canvas.text("(none)", 13, MUTED, maxWidth), left, top + CHIP_HEIGHT / 2);
  const insets = chips.map(({ style }) => PADDING + (style.mark ? MARK_WIDTH : 0));
  const texts = await Promise.all(chips.map(({ name, style }) => canvas.text(name, 13, style.ink, maxWidth / 2)));
  const widths = texts.map(({ width }, i) => insets[i] + width + GAP);
  const { places, lines } = flow(widths, maxWidth, GAP);
  for (const [i, { style }] of chips.entries()) {
    const [x, y] = [left + places[i].x, top + places[i].line * (CHIP_HEIGHT + GAP)];
    canvas.shape("rect", { x, y, width: widths[i], height: CHIP_HEIGHT, rx: 6, fill: style.background });
    if (style.mark) canvas.stroke(`M${x + PADDING} ${y + CHIP_HEIGHT / 2}${style.mark}`, style.ink, 2.25);
    canvas.place(texts[i], x + insets[i], y + CHIP_HEIGHT / 2);
  }
  return top + lines * (CHIP_HEIGHT + GAP) - GAP;
}
