// The Colyseus server under test. load.mjs starts it and queries it over IPC.
import { readFileSync } from "node:fs";
import { Room, Server } from "@colyseus/core";
import { Encoder, schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";
import {
  FIELDS,
  HALF_FIELD,
  MOVE,
  PLAYER_SPEED,
  SIM_HZ,
  SWARM_SPEED,
  SYNC_HZ,
  UNITS_PER_METRE,
  UNITS_PER_RADIAN,
  Walker,
  WORKLOADS,
} from "./workloads.mjs";

const workload = WORKLOADS[process.argv[2]];
const SPEED_LIMIT = PLAYER_SPEED * 1.25;
const MAX_CREDIT = SPEED_LIMIT; // metres: one second's travel, to absorb jitter

if (workload.swarm) Encoder.BUFFER_SIZE = 256 * 1024;

const [coordinate, angle] = {
  int: [() => t.int16(), () => t.uint8()],
  quantized: [() => t.quantized({ min: -HALF_FIELD, max: HALF_FIELD }), () => t.angle({ bits: 8 })],
  float32: [() => t.float32(), () => t.float32()],
}[FIELDS];
const Entity = schema({ x: coordinate(), y: coordinate(), z: coordinate(), yaw: angle() }, "Entity");
const State = schema({ entities: t.map(Entity) }, "State");

function publish(entity, pose) {
  if (FIELDS === "int") {
    entity.x = Math.round(pose.x * UNITS_PER_METRE) | 0;
    entity.y = Math.round(pose.y * UNITS_PER_METRE) | 0;
    entity.z = Math.round(pose.z * UNITS_PER_METRE) | 0;
    entity.yaw = Math.round(pose.yaw * UNITS_PER_RADIAN) & 255;
  } else {
    entity.x = pose.x;
    entity.y = pose.y;
    entity.z = pose.z;
    entity.yaw = pose.yaw;
  }
}

const counts = { accepted: 0, rejected: 0, ticks: 0 };
const walkers = [];
let frozen = false;

class BenchRoom extends Room {
  maxClients = workload.clients;
  patchRate = 1000 / SYNC_HZ;
  state = new State();
  swarmEntities = [];

  onCreate() {
    for (let i = 0; i < workload.swarm; i++) {
      walkers.push(new Walker(i, SWARM_SPEED));
      this.swarmEntities.push(this.spawn(i, walkers[i]));
    }
    this.onMessageBytes(MOVE, (client, bytes) => this.move(client.userData, bytes));
    this.setFixedTimestep(({ dt }) => {
      counts.ticks++;
      if (frozen) return;
      for (let i = 0; i < walkers.length; i++) walkers[i].step(dt);
    }, SIM_HZ);
  }

  // The swarm is simulated in plain objects and copied into the schema once per
  // sync, so change tracking is paid 30 times a second rather than 60.
  onBeforePatch() {
    for (let i = 0; i < walkers.length; i++) publish(this.swarmEntities[i], walkers[i]);
  }

  onJoin(client, { id }) {
    if (workload.swarm) return;
    const { x, y, z, yaw } = new Walker(id, PLAYER_SPEED);
    const player = { x, y, z, yaw, credit: MAX_CREDIT, at: performance.now(), entity: null };
    player.entity = this.spawn(id, player);
    client.userData = player;
  }

  spawn(id, pose) {
    const entity = new Entity();
    publish(entity, pose);
    this.state.entities.set(String(id), entity);
    return entity;
  }

  move(player, bytes) {
    if (!player || bytes.length !== 16) return void counts.rejected++;
    const x = bytes.readFloatLE(0),
      y = bytes.readFloatLE(4),
      z = bytes.readFloatLE(8);
    const yaw = bytes.readFloatLE(12);
    const now = performance.now();
    player.credit = Math.min(MAX_CREDIT, player.credit + (SPEED_LIMIT * (now - player.at)) / 1000);
    player.at = now;
    const distance = Math.sqrt((x - player.x) ** 2 + (y - player.y) ** 2 + (z - player.z) ** 2);
    if (!(distance <= player.credit) || !Number.isFinite(yaw)) return void counts.rejected++;
    player.credit -= distance;
    player.x = x;
    player.y = y;
    player.z = z;
    player.yaw = yaw;
    publish(player.entity, player);
    counts.accepted++;
  }
}

// On Linux, maxRSS can be inherited from the parent process, so prefer VmHWM.
function peakRssKiB() {
  try {
    return Number(/VmHWM:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1]);
  } catch {
    return process.resourceUsage().maxRSS;
  }
}

process.on("message", (request) => {
  if (request === "sample") {
    process.send({ ...counts, at: performance.now(), cpu: process.cpuUsage(), peakRssKiB: peakRssKiB() });
  } else if (request === "freeze") {
    frozen = true;
    process.send(walkers.map(({ x, y, z, yaw }) => ({ x, y, z, yaw })));
  }
});
process.on("disconnect", () => process.exit());

const transport = new WebSocketTransport({ perMessageDeflate: false });
const server = new Server({ transport, greet: false, gracefullyShutdown: false });
server.define("bench", BenchRoom);
await server.listen(0, "127.0.0.1");
process.send({ port: transport.server.address().port });
