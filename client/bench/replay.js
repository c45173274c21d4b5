// Times a replay of eight karts and a ball in Chromium, through the generated client: node client/bench/replay.js
import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";

/** Eight players chase the ball, on links so slow that each sync has about 30 ticks to replay. */
async function play() {
  const [KARTS, DELAY_MS, WARM_UP_MS, MEASURE_MS, TICKS_PER_SYNC, SYNC] = [8, 230, 4000, 15_000, 2, 4];
  const begun = performance.now();
  const { join, steps, stepsReady } = await import("./pitch.js");
  await stepsReady;
  const loadMs = performance.now() - begun;
  const errors = [];
  addEventListener("error", (event) => errors.push(event.message));

  async function enter() {
    const player = { syncs: 0, ticks: 0, replayed: 0, effects: 0 };
    function socket(url, protocol) {
      const real = new WebSocket(url, protocol);
      const slow = Object.assign(new EventTarget(), {
        send: (data) => setTimeout(() => real.send(data), DELAY_MS),
        close() {},
      });
      const deliver = (data) => {
        if (new Uint8Array(data)[0] === SYNC) player.syncs++;
        slow.dispatchEvent(new MessageEvent("message", { data }));
      };
      real.binaryType = "arraybuffer";
      real.onopen = () => slow.dispatchEvent(new Event("open"));
      real.onmessage = ({ data }) => setTimeout(deliver, DELAY_MS, data);
      return slow;
    }
    const room = await join({ socket, resume: false });
    room.onEffect(() => player.effects++);
    room.predict("play", steps.play, (kart) => {
      // The first tick that it predicts is the one after its last sync.
      if (!player.ticks++) player.syncs = player.replayed = 0;
      const ball = [...room.entities.values()].find((entity) => entity.predicted?.ball) ?? kart;
      const bearing = Math.atan2(ball.position.x - kart.position.x, ball.position.z - kart.position.z);
      const turn = bearing - 2 * Math.atan2(kart.rotation.y, kart.rotation.w);
      return { throttle: 1, steer: -2 * Math.atan2(Math.sin(turn), Math.cos(turn)), boost: false, jump: false };
    });
    return Object.assign(player, { room });
  }
  const players = [await enter()];
  players.push(...(await Promise.all(Array.from({ length: KARTS - 1 }, enter))));

  const [replays, lengths, others] = [[], [], []];
  const start = performance.now();
  while (performance.now() - start < WARM_UP_MS + MEASURE_MS) {
    await new Promise(requestAnimationFrame);
    for (const player of players) {
      const before = performance.now();
      player.room.update();
      const took = performance.now() - before;
      const replayed = player.replayed !== player.syncs;
      player.replayed = player.syncs;
      if (before - start < WARM_UP_MS) continue;
      (replayed ? replays : others).push(took);
      if (replayed) lengths.push(player.ticks - TICKS_PER_SYNC * player.syncs);
    }
  }
  const at = (figures, share) => +figures.sort((a, b) => a - b)[Math.floor(share * figures.length)].toFixed(2);
  return {
    members: [...players[0].room.entities.values()].filter((entity) => entity.predicted).length,
    replays: replays.length,
    ticks_median: at(lengths, 0.5),
    replay_median_ms: at(replays, 0.5),
    replay_p95_ms: at(replays, 0.95),
    other_frame_median_ms: at(others, 0.5),
    load_ms: Math.round(loadMs),
    verified: !errors.length && players.every(({ room, effects }) => room.status === "connected" && effects > 0),
  };
}

const cwd = new URL("../..", import.meta.url);
const site = mkdtempSync(join(tmpdir(), "umpire-replay-"));
let server;
let browser;
try {
  execFileSync("go", ["run", "./cmd/umpire", "gen", "client/bench/replay", "--out", site], { cwd });
  execFileSync("go", ["build", "-o", join(site, "server.exe"), "./client/bench/replay"], { cwd });
  writeFileSync(join(site, "index.html"), "<!doctype html>");
  server = spawn(join(site, "server.exe"), { cwd: site, stdio: ["ignore", "pipe", "ignore"] });
  const url = await new Promise((resolve, reject) => {
    server.stdout.once("data", (banner) => resolve(/http\S+/.exec(banner)[0]));
    server.once("exit", () => reject(new Error("the server exited")));
  });
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
  const page = await browser.newPage();
  await page.goto(url);
  const module = readdirSync(join(site, "sdk")).find((name) => name.endsWith(".wasm"));
  const gzipped = gzipSync(readFileSync(join(site, "sdk", module))).length;
  console.log(JSON.stringify({ ...(await page.evaluate(play)), module_gzipped_bytes: gzipped }));
} finally {
  await browser?.close();
  server?.kill("SIGKILL");
  rmSync(site, { recursive: true });
}
