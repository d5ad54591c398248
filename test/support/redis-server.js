// Plain JavaScript, since bench/queue.js uses it too.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Starts a real Redis that keeps nothing, unless `settings` say so. `start` starts it again after `kill`. */
export async function redisServer(dir, settings = {}) {
  const port = await freePort();
  const ports = settings["tls-cert-file"] ? { port: 0, "tls-port": port } : { port };
  const all = { bind: "127.0.0.1", dir, save: "", ...ports, ...settings };
  const args = Object.entries(all).flatMap(([name, value]) => [`--${name}`, `${value}`]);
  let child;
  const start = () =>
    new Promise((resolve, reject) => {
      let log = "";
      child = spawn("redis-server", args, { stdio: ["ignore", "pipe", "inherit"] });
      child.on("error", (cause) => reject(new Error("redis-server must be on the PATH", { cause })));
      child.on("exit", () => reject(new Error(`redis-server stopped: ${log}`)));
      child.stdout.on("data", (text) => {
        log += text;
        if (log.includes("Ready to accept connections")) resolve();
      });
    });
  const kill = async () => {
    if (child.exitCode === null && child.signalCode === null && child.kill("SIGKILL")) await once(child, "exit");
  };
  await start();
  return { url: `redis://127.0.0.1:${port}`, port, start, kill };
}
