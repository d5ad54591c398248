const numbers = new Intl.NumberFormat("en");

export const number = (value: number) => numbers.format(value);
export const counted = (count: number, noun: string) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share: number) => `${Math.round(100 * share)}%`;
export const megabytes = (bytes: number) => `${number(Math.round(bytes / 1e6))} MB`;
export const fileName = (path: string) => path.slice(path.search(/[^/\\]*$/));

export function sentence(text: string): string {
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}${/[.?!]$/.test(text) ? "" : "."}`;
}

export function dateAndTime(iso: string): string {
  return new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}
