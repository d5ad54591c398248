import { compose, type Layer, type Picture, renderLine } from "./compose.js";

export const INK = "#1f2933";
export const MUTED = "#616e7c";
export const RULE = "#e1e5ea";

/** Shapes on a white background, under pictures. Text is only ever a picture, so none of it reaches the SVG. */
export class Canvas {
  readonly #shapes: string[] = [];
  readonly #pictures: Layer[] = [];
  readonly #lines = new Map<string, Promise<Picture>>();

  shape(element: "rect" | "path" | "circle", attributes: Record<string, number | string>): void {
    const written = Object.entries(attributes).map(([name, value]) => `${name}="${value}"`);
    this.#shapes.push(`<${element} ${written.join(" ")}/>`);
  }

  stroke(path: string, colour: string, width: number, dashes = "none"): void {
    const style = { "stroke-width": width, "stroke-dasharray": dashes, "stroke-linejoin": "round" };
    this.shape("path", { d: path, fill: "none", stroke: colour, ...style });
  }

  /** Renders a line of text, for `place`. */
  text(text: string, sizePx: number, colour: string, maxWidth: number): Promise<Picture> {
    const key = [sizePx, colour, maxWidth, text].join();
    const line = this.#lines.get(key) ?? renderLine(text, sizePx, colour, maxWidth);
    this.#lines.set(key, line);
    return line;
  }

  /** Centres a picture on `y`. `anchor` is the share of its width that lies left of `x`. */
  place(picture: Picture, x: number, y: number, anchor = 0): void {
    this.#pictures.push({ content: picture, left: x - anchor * picture.width, top: y - picture.height / 2 });
  }

  toPng(width: number, height: number): Promise<Buffer> {
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">${this.#shapes.join("")}</svg>`;
    return compose({ width, height, colour: "#ffffff" }, [{ content: svg, left: 0, top: 0 }, ...this.#pictures], "png");
  }
}

/** Lays items in lines no longer than `maxWidth`: where each starts, and on which line. */
export function flow(widths: readonly number[], maxWidth: number, gap: number) {
  let [x, line] = [0, 0];
  const places = widths.map((width) => {
    if (x > 0 && x + width > maxWidth) [x, line] = [0, line + 1];
    const place = { x, line };
    x += width + gap;
    return place;
  });
  return { places, lines: line + 1 };
}
