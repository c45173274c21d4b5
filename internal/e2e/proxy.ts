// What lies between a player and a server: a link that can fail, and nginx with TLS.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { createServer as createHttpServer, request } from "node:http";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Duplex, pipeline } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { onTestFinished, vi } from "vitest";
import { PATIENCE } from "./support.ts";

const PACKET = 1500;

/** A TCP relay on loopback. */
export class Link {
  /** Sees what comes from the server, and cuts that connection by returning true, or the last bytes to send instead. */
  cutAt: (data: Buffer) => boolean | Buffer = () => false;
  /** What it carries to the client. */
  bytesPerSecond = Infinity;
  /** The port that new connections lead to. */
  target = 0;
  readonly #pairs = new Set<[client: Socket, server: Socket]>();
  readonly #listener = createServer({ noDelay: true });
  #down = false;
  #silent = false;

  /** Listens on a free port, which it returns, and leads to another. */
  async open(port: number): Promise<number> {
    this.target = port;
    this.#listener.on("connection", (client) => {
      const server = connect({ port: this.target, host: "127.0.0.1", noDelay: true });
      const pair: [Socket, Socket] = [client, server];
      const cut = () => {
        for (const socket of pair) socket.destroy();
        this.#pairs.delete(pair);
      };
      this.#pairs.add(pair);
      for (const socket of pair) socket.on("error", cut);
      client.on("close", cut).pipe(server);
      const pass = (data: Buffer) => {
        const last = this.cutAt(data);
        if (last === false) client.write(data);
        else if (last === true) cut();
        else {
          server.destroy();
          client.end(last);
        }
      };
      const trickle = async (data: Buffer) => {
        server.pause();
        for (let at = 0; at < data.length && !client.destroyed; at += PACKET) {
          const packet = data.subarray(at, at + PACKET);
          await sleep((1000 * packet.length) / this.bytesPerSecond);
          pass(packet);
        }
        server.resume();
      };
      server.on("data", (data: Buffer) => (this.bytesPerSecond < Infinity ? trickle(data) : pass(data)));
      server.on("end", () => client.end());
      if (this.#down) cut();
      if (this.#silent) for (const socket of pair) socket.pause();
    });
    await once(this.#listener.listen(0, "127.0.0.1"), "listening");
    return (this.#listener.address() as AddressInfo).port;
  }

  /** Breaks every connection, and each new one until `mend`. */
  cut(): void {
    this.#down = true;
    for (const pair of this.#pairs) for (const socket of pair) socket.destroy();
  }

  /** Holds all bytes both ways until `mend`, as lost Wi-Fi does. Sockets stay open, and new ones get no answer. */
  silence(): void {
    this.#silent = true;
    for (const pair of this.#pairs) for (const socket of pair) socket.pause();
  }

  mend(): void {
    if (this.#silent) for (const pair of this.#pairs) for (const socket of pair) socket.resume();
    this.#down = false;
    this.#silent = false;
  }

  /** Has the present connections carry nothing to the client, without ending. New ones work. */
  deafen(): void {
    for (const [, server] of this.#pairs) server.removeAllListeners("data").removeAllListeners("end").resume();
  }

  /** As `deafen`, in both directions: the server never hears that the client has gone. */
  strand(): void {
    this.deafen();
    for (const [client] of this.#pairs)
      client
        .unpipe()
        .removeAllListeners("close")
        .removeAllListeners("error")
        .on("error", () => {})
        .resume();
  }

  async close(): Promise<void> {
    this.cut();
    await once(this.#listener.close(), "close");
  }
}

/** Opens a link to a server for the length of the test. It returns the link, and the server's URL through it. */
export async function openLink(url: string): Promise<[Link, string]> {
  const link = new Link();
  const port = await link.open(Number(new URL(url).port));
  onTestFinished(() => link.close());
  return [link, `http://127.0.0.1:${port}/`];
}

/**
 * Serves a server under a path prefix, such as "/play/x", as a portal's proxy does, for the length of the test.
 * Any other path is not found. It returns the URL of the server's root, with a final slash.
 */
export async function underPrefix(url: string, prefix: string): Promise<string> {
  const behind = { host: "127.0.0.1", port: Number(new URL(url).port) };
  const inside = (path = "") => (path.startsWith(`${prefix}/`) ? path.slice(prefix.length) : undefined);
  const sockets = new Set<Duplex>();
  const proxy = createHttpServer((from, to) => {
    const path = inside(from.url);
    if (!path) return void to.writeHead(404).end();
    const forwarded = request({ ...behind, path, method: from.method, headers: from.headers, agent: false }, (reply) =>
      reply.pipe(to.writeHead(reply.statusCode as number, reply.headers)),
    );
    from.pipe(forwarded.on("error", () => to.destroy()));
  });
  proxy.on("connection", (socket) => sockets.add(socket.on("error", () => {})));
  proxy.on("upgrade", (from, client) => {
    const path = inside(from.url);
    if (!path) return void client.end("HTTP/1.1 404 Not Found\r\n\r\n");
    const server = connect({ ...behind, noDelay: true });
    const headers = Object.entries(from.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    server.write(`GET ${path} HTTP/1.1\r\n${headers.join("")}\r\n`);
    pipeline(client, server, client, () => server.destroy());
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(async () => {
    for (const socket of sockets) socket.destroy();
    await once(proxy.close(), "close");
  });
  return `http://127.0.0.1:${(proxy.address() as AddressInfo).port}${prefix}/`;
}

/** Runs the set-up that docs/deploying.md gives in front of a port. */
export async function startNginx(
  behind: number,
): Promise<{ port: number; accessLog(): Promise<string>; stop(): Promise<void> }> {
  const cwd = await mkdtemp(join(tmpdir(), "umpire-nginx-"));
  const certificate =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -keyout privkey.pem -out fullchain.pem";
  await promisify(execFile)("openssl", certificate.split(" "), { cwd });
  const borrowed = new Link();
  const port = await borrowed.open(behind);
  await borrowed.close();

  const docs = await readFile(new URL("../../docs/deploying.md", import.meta.url), "utf8");
  const site = docs
    .split("```nginx")[1]
    .split("```")[0]
    .replace("listen 443", `listen 127.0.0.1:${port}`)
    .replaceAll("/etc/ssl/game/", "")
    .replace("127.0.0.1:8080", `127.0.0.1:${behind}`);
  const paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path tmp;`).join(" ");
  await writeFile(
    join(cwd, "nginx.conf"),
    `daemon off; master_process off; pid nginx.pid; events {} http { access_log access.log; ${paths} ${site} }`,
  );

  const env = { PATH: `${process.env.PATH}:/usr/sbin` }; // Debian's place for it
  const nginx = spawn("nginx", ["-e", "error.log", "-p", cwd, "-c", "nginx.conf"], { env, stdio: "inherit" });
  await once(nginx, "spawn");
  const exited = once(nginx, "close");
  await vi.waitFor(() => readFile(join(cwd, "nginx.pid")), PATIENCE); // written once it listens
  return {
    port,
    accessLog: () => readFile(join(cwd, "access.log"), "utf8"),
    async stop() {
      nginx.kill();
      await exited;
      await rm(cwd, { recursive: true });
    },
  };
}
