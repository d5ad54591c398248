/** A word as it must be typed in a shell, for a command that a message suggests. */
export function quoted(word: string): string {
  if (/^[\p{L}\p{N}_./:@+][\p{L}\p{N}_./:@+-]*$/u.test(word)) return word;
  return process.platform === "win32" ? `"${word}"` : `'${word.replaceAll("'", "'\\''")}'`;
}
