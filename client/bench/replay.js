// Times a replay of eight karts and a ball in Chromium, through the generated client: node client/bench/replay.js
// With --unpaced it does not wait for frames, and is only a check.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";

/** Gives the SDK what a bot received and pressed, at the same times. It should then draw what the bot drew. */
async function play({ recording, paced }) {
  const WARM_UP = 300; // frames
  const { frames } = JSON.parse(recording);
  const begun = performance.now();
  const { join, steps, stepsReady } = await import("./pitch.js");
  await stepsReady;
  const loadMs = performance.now() - begun;

  const socket = Object.assign(new EventTarget(), { send() {}, close() {} });
  const deliver = (text) => {
    const data = Uint8Array.from(atob(text), (c) => c.charCodeAt(0)).buffer;
    socket.dispatchEvent(new MessageEvent("message", { data }));
  };
  let now = frames[0].ms;
  const joining = join({ socket: () => socket, now: () => now, resume: false });
  frames[0].messages.splice(0, 2).forEach(deliver);
  const room = await joining;
  const inputs = frames.flatMap((frame) => frame.inputs ?? []);
  let [pressed, effects, difference] = [0, 0, 0];
  room.predict("play", steps.play, () => {
    const { Throttle, Steer, Boost, Jump } = inputs[pressed++];
    return { throttle: Throttle, steer: Steer, boost: Boost, jump: Jump };
  });
  room.onEffect(() => effects++);

  const [replays, lengths, others] = [[], [], []];
  for (const [index, frame] of frames.entries()) {
    if (paced) await new Promise(requestAnimationFrame);
    now = frame.ms;
    frame.messages?.forEach(deliver);
    const before = performance.now();
    room.update();
    const took = performance.now() - before;
    const { x, y, z } = [...room.entities.values()].find((entity) => entity.predicted?.ball).position;
    difference = Math.max(difference, Math.hypot(x - frame.ball.X, y - frame.ball.Y, z - frame.ball.Z));
    if (index < WARM_UP) continue;
    (frame.messages ? replays : others).push(took);
    if (frame.messages) lengths.push(Math.ceil(frame.ticks));
  }
  const at = (figures, share) => +figures.sort((a, b) => a - b)[Math.floor(share * figures.length)].toFixed(2);
  const botEffects = frames.reduce((sum, frame) => sum + frame.effects, 0);
  return {
    members: [...room.entities.values()].filter((entity) => entity.predicted).length,
    ticks_median: at(lengths, 0.5),
    replay_fastest_ms: at(replays, 0),
    replay_median_ms: at(replays, 0.5),
    replay_p95_ms: at(replays, 0.95),
    other_frame_median_ms: at(others, 0.5),
    load_ms: Math.round(loadMs),
    difference_from_bot_m: difference,
    verified: room.status === "connected" && difference < 1e-3 && effects === botEffects && pressed === inputs.length,
  };
}

const site = mkdtempSync(join(tmpdir(), "umpire-replay-"));
const go = (...args) =>
  execFileSync("go", args, { cwd: new URL("../..", import.meta.url), encoding: "utf8", maxBuffer: 1 << 28 });
let browser;
try {
  go("run", "./cmd/umpire", "gen", "client/bench/replay", "--out", site);
  const recording = go("run", "./client/bench/replay");
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
  const page = await browser.newPage();
  // No request leaves the browser. These headers give the page a fine clock.
  const headers = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };
  await page.route("**", (route) => {
    const { pathname, searchParams } = new URL(route.request().url());
    if (searchParams.has("level")) return route.fulfill({ body: Buffer.from(JSON.parse(recording).level, "base64") });
    if (pathname === "/") return route.fulfill({ headers, contentType: "text/html", body: "" });
    return /\.(js|wasm)$/.test(pathname) ? route.fulfill({ path: join(site, pathname) }) : route.abort();
  });
  await page.goto("http://localhost/");
  const module = readdirSync(join(site, "sdk")).find((name) => name.endsWith(".wasm"));
  const gzipped = gzipSync(readFileSync(join(site, "sdk", module))).length;
  const result = await page.evaluate(play, { recording, paced: !process.argv.includes("--unpaced") });
  console.log(JSON.stringify({ ...result, module_gzipped_bytes: gzipped }));
} finally {
  await browser?.close();
  rmSync(site, { recursive: true });
}
