import { once } from "node:events";
import { connect, createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { isOwnConnection, peerUid } from "./peer.js";

const ends = { localAddress: "127.0.0.1", localPort: 0x20d7, remoteAddress: "127.0.0.1", remotePort: 0xc350 };
const row = (local, remote, state, uid, inode) =>
  `   3: ${local} ${remote} ${state} 00000000:00000000 00:00000000 00000000  ${uid}        0 ${inode} 1 0000 20 4 30 10 -1\n`;
const [SERVER, CLIENT] = ["0100007F:20D7", "0100007F:C350"];

test("the user is that of the client's socket, not of the server's or of one that is like it", () => {
  const others = row(SERVER, CLIENT, "01", 1000, 7) + row("0200007F:C350", SERVER, "01", 1000, 8);
  expect(peerUid(others, ends)).toBeUndefined();
  expect(peerUid(others + row(CLIENT, SERVER, "01", 1001, 9), ends)).toBe(1001);
});

test("a client that has closed its socket is not taken for root", () => {
  expect(peerUid(row(CLIENT, SERVER, "05", 0, 0), ends)).toBeUndefined();
  expect(peerUid(row(CLIENT, SERVER, "05", 1001, 9), ends)).toBe(1001);
});

test("an IPv6 socket is found, also where it holds an IPv4 address, as Java's do", () => {
  const mapped = (end) => `0000000000000000FFFF0000${end}`;
  expect(peerUid(row(mapped(CLIENT), mapped(SERVER), "01", 1001, 9), ends)).toBe(1001);
  const [client, server] = ["C350", "20D7"].map((port) => `00000000000000000000000001000000:${port}`);
  expect(peerUid(row(client, server, "01", 1002, 9), { ...ends, localAddress: "::1", remoteAddress: "::1" })).toBe(
    1002,
  );
});

test("Linux says that a connection of ours is ours, and other systems are not guessed at", async () => {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const client = connect(server.address().port, "127.0.0.1");
  const [socket] = await once(server, "connection");
  onTestFinished(() => {
    client.destroy();
    server.close();
  });
  expect(await isOwnConnection(socket)).toBe(process.platform === "linux");
});
