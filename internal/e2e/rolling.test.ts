// Chromium → the nginx of docs/scaling.md → two nodes of the starter, with Redis, while a new version replaces the old.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { dirname, join } from "node:path";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { checkout, newProject, type Project, run } from "./command.ts";
import { launch, openPage, PATIENCE } from "./support.ts";

const patiently = { timeout: PATIENCE };
let browser: Browser;
let game: Project;
let home: string;

const CLUSTERED = `if config.PublicURL != "" {
		config.Directory, err = cluster.Open(context.Background(), *redis)
		if err != nil {
			log.Fatal(err)
		}
	}
	web, _ :=`;

beforeAll(async () => {
  [browser, game] = await Promise.all([launch(), newProject()]);
  home = dirname(game.dir);
  const framework = "github.com/umpire/umpire";
  await game.edit("main.go", `"${framework}"`, `"${framework}"\n"${framework}/cluster"`);
  await game.edit("main.go", "web, _ :=", CLUSTERED);
  await game.edit("main.go", "var config", 'redis := flag.String("redis", "", "")\nvar config');
  await run(game.dir, "go", "build", "-mod=mod", "-o", "../old");
  await game.edit("game.go", "Name: ", 'Version: "2",\nName: ');
  await game.edit("web/main.js", "const held", 'document.title = "new";\nconst held');
  await run(game.dir, game.umpire, "gen");
  await run(game.dir, "go", "build", "-o", "../new");
});
afterAll(() => Promise.all([browser?.close(), game?.remove()]));

async function freeAddress(): Promise<string> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return `127.0.0.1:${port}`;
}

function start(program: string, ...args: string[]) {
  const child = spawn(program, args, { cwd: home, stdio: "ignore" });
  const exited = once(child, "close");
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await exited;
  });
  return child;
}

async function startNginx(front: string, one: string, two: string): Promise<void> {
  const site = (await readFile(join(checkout, "docs/scaling.md"), "utf8"))
    .split("```nginx")[1]
    .split("```")[0]
    .replace("443 ssl", front)
    .replace(/ssl_certificate.*/g, "")
    .replaceAll("10.0.0.11:8080", one)
    .replaceAll("10.0.0.12:8080", two);
  const paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path tmp;`).join("");
  const config = `daemon off; master_process off; pid nginx.pid; events {} http { access_log off; ${paths} ${site} }`;
  await writeFile(join(home, "nginx.conf"), config);
  // Debian's is not on an ordinary user's PATH.
  start(existsSync("/usr/sbin/nginx") ? "/usr/sbin/nginx" : "nginx", "-e", "stderr", "-p", home, "-c", "nginx.conf");
}

const statusOf = (address: string) =>
  fetch(`http://${address}/readyz`).then(
    ({ status }) => status,
    () => 0,
  );

/** Waits until a page is playing, and returns its title, which the new version's script sets. */
async function playing(page: Page): Promise<string> {
  await page.getByText(/^You: \d+/).waitFor();
  return page.title();
}

test("visitors play the new version while the old drains, and its players follow when it stops", async () => {
  const [front, one, two] = [await freeAddress(), await freeAddress(), await freeAddress()];
  const redis = join(home, "redis.sock");
  start("redis-server", "--port", "0", "--unixsocket", redis, "--save", "");
  await expect.poll(() => existsSync(redis), patiently).toBe(true);
  await startNginx(front, one, two);

  async function startNode(build: string, address: string) {
    const publicURL = `./${address === one ? "one" : "two"}/umpire`;
    const flags = ["-redis", `unix://${redis}`, "-public-url", publicURL, "-drain", "1h"];
    const node = start(join(home, build), "-addr", address, ...flags);
    await expect.poll(() => statusOf(address), patiently).toBe(200);
    return node;
  }

  // The old version takes the place of the node that nginx picks for this machine.
  const trial = await startNode("old", one);
  const second = await startNode("new", two);
  await expect.poll(() => statusOf(front), patiently).toBe(200);
  const pickedNew = (await (await fetch(`http://${front}/main.js`)).text()).includes('title = "new"');
  let old = trial;
  if (pickedNew) {
    await Promise.all([trial, second].map((node) => node.kill() && once(node, "close")));
    [old] = await Promise.all([startNode("old", two), startNode("new", one)]);
  }
  const veteran = await openPage(browser, `http://${front}/`);
  expect(await playing(veteran)).toBe("mygame");

  old.kill("SIGTERM");
  await expect.poll(() => statusOf(pickedNew ? two : one), patiently).toBe(503);
  for (let visits = 0; visits < 2; visits++) {
    expect(await playing(await openPage(browser, `http://${front}/`))).toBe("new");
  }
  expect([await veteran.title(), await veteran.textContent("#banner")]).toEqual(["mygame", ""]);

  old.kill("SIGINT"); // which ends the drain
  await expect.poll(() => veteran.title(), patiently).toBe("new");
  await playing(veteran);
});
