// Workload sizes and the walking path, shared by the server and the load generator.

export const SIM_HZ = 60;
export const SYNC_HZ = 30;
export const SEND_HZ = 30;
export const HALF_FIELD = 100; // metres: the field is 200 x 200, centred on the origin
export const PLAYER_SPEED = 8; // m/s
export const SWARM_SPEED = 4; // m/s
export const MOVE = 0; // message type; payload: x, y, z, yaw as little-endian float32
export const TAU = 2 * Math.PI;

// Clients own an entity each, unless the room has a swarm: then they only watch.
export const WORKLOADS = {
  arena: { rooms: 1, clients: 100, swarm: 0 },
  swarm: { rooms: 1, clients: 8, swarm: 5000 },
  rooms: { rooms: 50, clients: 8, swarm: 0 },
};

// Walker moves at constant speed. Its turn rate is re-drawn within +-2 rad/s
// every 0.5 to 2 s, and it reflects at the walls.
export class Walker {
  constructor(seed, speed) {
    this.seed = Math.imul(seed + 1, 0x9e3779b1);
    this.speed = speed;
    this.x = (this.random() * 2 - 1) * HALF_FIELD;
    this.y = 0;
    this.z = (this.random() * 2 - 1) * HALF_FIELD;
    this.yaw = this.random() * TAU;
    this.drawTurn();
  }

  // mulberry32
  random() {
    this.seed = (this.seed + 0x6d2b79f5) | 0;
    let t = this.seed;
    t = Math.imul(t ^ (t >>> 15), t | 1);
    t ^= t + Math.imul(t ^ (t >>> 7), t | 61);
    return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
  }

  drawTurn() {
    this.turn = this.random() * 4 - 2;
    this.turnLeft = 0.5 + this.random() * 1.5;
  }

  step(dt) {
    this.turnLeft -= dt;
    if (this.turnLeft <= 0) this.drawTurn();
    let yaw = this.yaw + this.turn * dt;
    this.x += Math.sin(yaw) * this.speed * dt;
    this.z += Math.cos(yaw) * this.speed * dt;
    if (Math.abs(this.x) > HALF_FIELD) {
      this.x = Math.sign(this.x) * 2 * HALF_FIELD - this.x;
      yaw = -yaw;
    }
    if (Math.abs(this.z) > HALF_FIELD) {
      this.z = Math.sign(this.z) * 2 * HALF_FIELD - this.z;
      yaw = Math.PI - yaw;
    }
    this.yaw = yaw - TAU * Math.floor(yaw / TAU);
  }
}

// How a pose is stored in the schema. "int" is scaled by hand to centimetres
// and 1/256 turns; the other two hold metres and radians.
export const FIELDS = process.env.FIELDS ?? "int";
export const UNITS_PER_METRE = FIELDS === "int" ? 100 : 1;
export const UNITS_PER_RADIAN = FIELDS === "int" ? 256 / TAU : 1;
