// Times the bundle in Chromium on a room of 5,000 moving entities: node client/bench/decode.js
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";

const here = new URL(".", import.meta.url);
const bundle = readFileSync(new URL("../dist/umpire.js", here), "utf8");
const recording = execFileSync("go", ["run", "."], { cwd: here, encoding: "utf8", maxBuffer: 1 << 28 });

async function play({ bundle, recording }) {
  const WARM_UP = 60;
  const { join } = await import(URL.createObjectURL(new Blob([bundle], { type: "text/javascript" })));
  const messages = JSON.parse(recording).map((text) => Uint8Array.from(atob(text), (c) => c.charCodeAt(0)).buffer);
  const socket = Object.assign(new EventTarget(), { send() {}, close() {} });
  const deliver = (data) => socket.dispatchEvent(new MessageEvent("message", { data }));
  let now = 0;
  const joining = join("ws://localhost/umpire", { socket: () => socket, now: () => now });
  for (const message of messages.splice(0, 2)) deliver(message);
  const room = await joining;

  const timed = (work) => {
    const start = performance.now();
    work();
    return performance.now() - start;
  };
  const draw = () => {
    room.update();
    for (const { position, rotation } of room.entities.values()) globalThis.drawn = position.x > rotation.w;
  };
  const [decodes, draws, allocations] = [[], [], []];
  for (const message of messages) {
    now += 1000 / 30;
    const heap = performance.memory.usedJSHeapSize;
    decodes.push(timed(() => deliver(message)));
    allocations.push(performance.memory.usedJSHeapSize - heap);
    draws.push(timed(draw));
  }
  const steady = (figures) => figures.slice(WARM_UP).sort((a, b) => a - b);
  const median = (figures) => +steady(figures)[(figures.length - WARM_UP) >> 1].toFixed(2);
  return {
    entities: room.entities.size,
    decode_median_ms: median(decodes),
    decode_mean_ms: +(steady(decodes).reduce((a, b) => a + b) / (decodes.length - WARM_UP)).toFixed(2),
    decode_fastest_ms: +steady(decodes)[0].toFixed(2),
    draw_median_ms: median(draws),
    allocated_median_bytes: median(allocations),
    verified: room.status === "connected" && room.stats.desyncs === 0,
  };
}

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
  args: ["--enable-precise-memory-info"],
});
try {
  const page = await browser.newPage();
  const result = await page.evaluate(play, { bundle, recording });
  console.log(JSON.stringify({ ...result, gzipped_bytes: gzipSync(bundle).length }));
} finally {
  await browser.close();
}
