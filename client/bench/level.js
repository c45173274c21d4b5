// Times the controller on 200,000 triangles in Chromium, through the generated client: node client/bench/level.js
import { execFileSync, spawn } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";

async function play() {
  const begun = performance.now();
  await window.enter();
  const joinMs = Math.round(performance.now() - begun);
  const all = await window.samples();
  const verified = window.compare(all) === all.length;
  const passes = window.time(all, 9).sort((a, b) => a - b);
  return { step_us: +passes[4].toFixed(1), step_fastest_us: +passes[0].toFixed(1), join_ms: joinMs, verified };
}

const root = new URL("../..", import.meta.url);
const site = mkdtempSync(join(tmpdir(), "umpire-level-"));
const go = (...args) => execFileSync("go", args, { cwd: root });
let browser;
let server;
try {
  cpSync(new URL("bench/hills/web", root), site, { recursive: true });
  go("run", "./cmd/umpire", "gen", "bench/hills", "--out", join(site, "gen"));
  go("build", "-o", join(site, "hills.exe"), "./bench/hills");
  server = spawn(join(site, "hills.exe"), ["-triangles", "200000", "-walkers", "50"], { cwd: site });
  const url = await new Promise((resolve, reject) => {
    const look = (data) => /Serving at (http\S+)/.exec(data)?.slice(1).forEach(resolve);
    server.stdout.on("data", look);
    server.stderr.on("data", look);
    server.on("close", () => reject(new Error("the server stopped")));
  });
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
  const page = await browser.newPage();
  await page.goto(url);
  const module = readdirSync(join(site, "gen/sdk")).find((name) => name.endsWith(".wasm"));
  const gzipped = gzipSync(readFileSync(join(site, "gen/sdk", module))).length;
  console.log(JSON.stringify({ ...(await page.evaluate(play)), module_gzipped_bytes: gzipped }));
} finally {
  await browser?.close();
  server?.kill("SIGKILL");
  rmSync(site, { recursive: true });
}
