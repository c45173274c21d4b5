// Starts server.mjs, loads it with one workload and prints one JSON line.
import { fork } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, Protocol } from "@colyseus/sdk";
import WebSocket from "ws";
import {
  FIELDS,
  MOVE,
  PLAYER_SPEED,
  SEND_HZ,
  TAU,
  UNITS_PER_METRE,
  UNITS_PER_RADIAN,
  Walker,
  WORKLOADS,
} from "./workloads.mjs";

const name = process.argv[2];
const workload = WORKLOADS[name];
const warmup = Number(process.env.WARMUP ?? 4);
const duration = Number(process.env.DURATION ?? 10);
const send = process.env.SEND ?? "spread";

function fail(message) {
  console.error(message);
  process.exit(1); // the server exits when its IPC channel closes
}

if (!workload) fail(`usage: load.mjs ${Object.keys(WORKLOADS).join("|")}`);
if (!["int", "quantized", "float32"].includes(FIELDS)) fail("FIELDS must be int, quantized or float32");
if (!["spread", "burst"].includes(send)) fail("SEND must be spread or burst");
if (!(warmup >= 0 && duration > 0)) fail("WARMUP and DURATION must be numbers of seconds");
setTimeout(() => fail("timed out"), (warmup + duration + 20) * 1000);

// Only these variables reach the server, so no outside setting changes how it listens.
const server = fork(new URL("server.mjs", import.meta.url), [name], {
  env: { NODE_ENV: "production", FIELDS },
  stdio: ["ignore", 2, 2, "ipc"],
});
server.on("exit", () => fail("the server exited early"));
const [{ port }] = await once(server, "message");
const host = `127.0.0.1:${port}`;

async function ask(request) {
  server.send(request);
  return (await once(server, "message"))[0];
}

let measuring = false;
const seen = { bytes: 0, syncs: 0, gaps: [] };

// A cheap client: it joins, then counts and times messages without decoding them.
async function joinCounting(path, id) {
  const response = await fetch(`http://${host}/matchmake/${path}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ id }),
  });
  if (!response.ok) fail(`matchmaking failed: ${await response.text()}`);
  const { processId, roomId, sessionId } = await response.json();
  const socket = new WebSocket(`ws://${host}/${processId}/${roomId}?sessionId=${sessionId}`, {
    perMessageDeflate: false,
  });
  socket.on("close", (code) => fail(`client ${id} was closed with code ${code}`));
  let lastSync = 0;
  socket.on("message", (data) => {
    if (measuring) seen.bytes += data.length;
    if (data[0] === Protocol.JOIN_ROOM) socket.send(Buffer.of(Protocol.JOIN_ROOM));
    if (data[0] !== Protocol.ROOM_STATE_PATCH) return;
    const now = performance.now();
    if (measuring) {
      seen.syncs++;
      if (lastSync) seen.gaps.push(now - lastSync);
    }
    lastSync = now;
  });
  await once(socket, "message");
  return { roomId, socket };
}

// Client 0 is the real SDK and decodes everything.
const verifier = await new Client(`ws://${host}`).create("bench", { id: 0 });
const sockets = [verifier.connection];
const total = workload.rooms * workload.clients;
for (let id = 1, roomId = verifier.roomId; id < total; id++) {
  const joined = await joinCounting(id % workload.clients ? `joinById/${roomId}` : "create/bench", id);
  roomId = joined.roomId;
  sockets.push(joined.socket);
}

const players = workload.swarm ? [] : sockets.map((_, id) => new Walker(id, PLAYER_SPEED));

function sendMove(id) {
  const player = players[id];
  player.step(1 / SEND_HZ);
  const message = Buffer.allocUnsafe(18);
  message[0] = Protocol.ROOM_DATA_BYTES;
  message[1] = MOVE;
  message.writeFloatLE(player.x, 2);
  message.writeFloatLE(player.y, 6);
  message.writeFloatLE(player.z, 10);
  message.writeFloatLE(player.yaw, 14);
  sockets[id].send(message);
}

// Independent clients do not send in step, so by default their sends are spread
// evenly over the period.
let sent = 0;
const started = performance.now();
const sender =
  players.length &&
  setInterval(() => {
    const periods = ((performance.now() - started) / 1000) * SEND_HZ;
    const due = Math.floor((send === "burst" ? Math.floor(periods) : periods) * total);
    while (sent < due) sendMove(sent++ % total);
  }, 1);

await sleep(warmup * 1000);
const before = await ask("sample");
const loadCpuBefore = process.cpuUsage();
const windowStart = performance.now();
measuring = true;
await sleep(duration * 1000);
measuring = false;
const seconds = (performance.now() - windowStart) / 1000;
const loadCpu = process.cpuUsage(loadCpuBefore);
const after = await ask("sample");

// Stop all movement, then compare what the SDK decoded with the true poses.
clearInterval(sender);
const swarm = await ask("freeze");
await sleep(500);
const truth = workload.swarm ? swarm : players.slice(0, workload.clients);
let positionError = 0;
let yawError = 0;
truth.forEach((pose, id) => {
  const entity = verifier.state.entities.get(String(id)) ?? fail(`entity ${id} never arrived`);
  for (const axis of ["x", "y", "z"]) {
    positionError = Math.max(positionError, Math.abs(entity[axis] / UNITS_PER_METRE - pose[axis]));
  }
  const turn = Math.abs(entity.yaw / UNITS_PER_RADIAN - pose.yaw) % TAU;
  yawError = Math.max(yawError, (Math.min(turn, TAU - turn) * 360) / TAU);
});

const round = (value, digits) => Number(value.toFixed(digits));
const serverSeconds = (after.at - before.at) / 1000;
const user = (after.cpu.user - before.cpu.user) / 1e6 / serverSeconds;
const system = (after.cpu.system - before.cpu.system) / 1e6 / serverSeconds;
const counting = total - 1;
const gaps = Float64Array.from(seen.gaps).sort();
const verified = positionError <= 0.01 && yawError <= 1 && after.rejected === 0;

console.log(
  JSON.stringify({
    workload: name,
    node: process.version,
    fields: FIELDS,
    send,
    server_cpu_s_per_s: round(user + system, 4),
    server_system_cpu_s_per_s: round(system, 4),
    server_peak_rss_mib: round(after.peakRssKiB / 1024, 1),
    down_bytes_per_client_s: Math.round(seen.bytes / counting / seconds),
    bytes_per_entity_sync: round(seen.bytes / seen.syncs / truth.length, 2),
    syncs_per_s: round(seen.syncs / counting / seconds, 2),
    sync_gap_p99_ms: round(gaps[Math.floor(gaps.length * 0.99)], 1),
    ticks_per_s: round((after.ticks - before.ticks) / workload.rooms / serverSeconds, 1),
    updates_per_s: Math.round((after.accepted - before.accepted) / serverSeconds),
    updates_rejected: after.rejected,
    load_cpu_s_per_s: round((loadCpu.user + loadCpu.system) / 1e6 / seconds, 3),
    max_position_error_m: round(positionError, 4),
    max_yaw_error_deg: round(yawError, 2),
    verified,
  }),
);
process.exit(verified ? 0 : 1);
