import { readFile } from "node:fs/promises";
import { isIPv4, type Socket } from "node:net";
import { endianness, release } from "node:os";

export type Ends = Pick<Socket, "localAddress" | "localPort" | "remoteAddress" | "remotePort">;

const TABLES = ["/proc/net/tcp", "/proc/net/tcp6"];
/** A table is read in pieces, and a row can be passed over when others come and go between two of them. */
const READINGS = 3;
/** Linux shows this for every user who has no id in our namespace, so it proves nothing. */
const OVERFLOW_UID = 65_534;

/** Whether a browser of this user's will be known by its connection. Under WSL, it is on Windows' side of a relay. */
export async function recognisesOwner(): Promise<boolean> {
  const isPlain = process.platform === "linux" && !/microsoft/i.test(release()) && process.geteuid?.() !== OVERFLOW_UID;
  return isPlain && (await tableAt(TABLES[0])) !== "";
}

/** Whether this process's user made the other end of a loopback connection. Only Linux says. */
export async function isOwnConnection(ends: Ends): Promise<boolean> {
  if (process.platform !== "linux") return false;
  for (let reading = 0; reading < READINGS; reading++) {
    for (const path of TABLES) {
      const uid = peerUid(await tableAt(path), ends);
      if (uid !== undefined) return uid === process.geteuid?.() && uid !== OVERFLOW_UID;
    }
  }
  return false;
}

/** The user of the socket that has our ends the other way round, in the text of /proc/net/tcp or tcp6. */
export function peerUid(table: string, ends: Ends): number | undefined {
  const theirs = spellingsOf(ends.remoteAddress, ends.remotePort);
  const ours = spellingsOf(ends.localAddress, ends.localPort);
  for (const [at, spelling] of theirs.entries()) {
    const row = new RegExp(`: ${spelling} ${ours[at]}(?: +\\S+){4} +(\\d+) +\\d+ +(\\d+)`).exec(table);
    // A socket that its program has closed has no inode, and is shown as root's, whoever made it.
    if (row && row[2] !== "0") return Number(row[1]);
  }
}

const tableAt = (path: string) => readFile(path, "latin1").catch(() => "");

/** An address as 32-bit words in the processor's order, then its port. An IPv6 socket may hold an IPv4 address. */
function spellingsOf(address = "", port = 0): string[] {
  const hex = (bytes: number[]) => {
    const words = Buffer.from(bytes);
    const digits = (endianness() === "LE" ? words.swap32() : words).toString("hex");
    return `${digits}:${port.toString(16).padStart(4, "0")}`.toUpperCase();
  };
  if (address === "::1") return [hex([...Array(15).fill(0), 1])];
  if (!isIPv4(address)) return [];
  const bytes = address.split(".").map(Number);
  return [hex(bytes), hex([...Array(10).fill(0), 255, 255, ...bytes])];
}
