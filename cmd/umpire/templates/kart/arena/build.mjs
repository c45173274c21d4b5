// Writes arena.gltf: node arena/build.mjs. Once you edit that file in Blender instead, delete this one.
import { writeFileSync } from "node:fs";
import { BoxGeometry, Color } from "three";

// Metres, as in rules/chase.go: half the pitch's width and length, and half a goal's width.
const [X, Z, POST] = [18, 28, 6];
const [HEIGHT, CORNER, GOAL_HEIGHT, GOAL_DEPTH, BALL_RADIUS] = [14, 5, 5, 4, 1.25];
const [BOARD, FENCE, BACK] = [1.2, 7.2, Z + GOAL_DEPTH];
const [LINES, TRIANGLES] = [1, 4];
const teamColor = (end) => (end < 0 ? "#2aa8ff" : "#ff7a29");

const model = { nodes: [], meshes: [], materials: [], accessors: [] };
const numbers = [];

/** Adds a node with a primitive for each part. */
function add(name, parts, { mode = TRIANGLES, opacity = 1 } = {}) {
  const primitives = Object.entries(parts).map(([color, points]) => {
    const axes = [0, 1, 2].map((axis) => points.map((point) => Math.fround(point[axis])));
    model.accessors.push({
      bufferView: 0,
      byteOffset: 4 * numbers.length,
      componentType: 5126,
      type: "VEC3",
      count: points.length,
      min: axes.map((values) => Math.min(...values)),
      max: axes.map((values) => Math.max(...values)),
    });
    numbers.push(...points.flat());
    model.materials.push({
      pbrMetallicRoughness: { baseColorFactor: [...new Color(color).toArray(), opacity] },
      alphaMode: opacity < 1 ? "BLEND" : "OPAQUE",
      extensions: { KHR_materials_unlit: {} },
    });
    return { attributes: { POSITION: model.accessors.length - 1 }, material: model.materials.length - 1, mode };
  });
  model.nodes.push({ name, mesh: model.meshes.push({ primitives }) - 1 });
}

function box(size, at, turn = 0) {
  const { array } = new BoxGeometry(...size)
    .rotateY(turn)
    .translate(...at)
    .toNonIndexed().attributes.position;
  return Array.from({ length: array.length / 3 }, (_, i) => [...array.subarray(3 * i, 3 * i + 3)]);
}

const quad = (a, b, c, d) => [a, b, c, a, c, d];
const wall = ([ax, az], [bx, bz], low, high) => quad([ax, low, az], [bx, low, bz], [bx, high, bz], [ax, high, az]);
const flat = (x, y, near, far) => quad([-x, y, near], [-x, y, far], [x, y, far], [x, y, near]);

function net([ax, az], [bx, bz], height, gap) {
  const points = [];
  const strands = Math.round(Math.hypot(bx - ax, bz - az) / gap);
  for (let i = 0; i <= strands; i++) {
    const [x, z] = [ax + ((bx - ax) * i) / strands, az + ((bz - az) * i) / strands];
    points.push([x, 0, z], [x, height, z]);
  }
  for (let y = height; y > 0; y -= gap) points.push([ax, y, az], [bx, y, bz]);
  return points;
}

const shell = [...flat(X, 0, -BACK, BACK), ...flat(X, HEIGHT, -Z, Z)];
const wires = [];
for (const end of [-1, 1]) {
  const at = (x, z) => [x, end * z];
  const boards = { "#2b2468": [], "#352d7c": [], [teamColor(end)]: [] };
  const outline = [at(-X, 0), at(-X, Z - CORNER), at(CORNER - X, Z), at(-POST, Z)];
  for (const side of [-1, 1]) {
    for (let i = 1; i < outline.length; i++) {
      const [a, b] = [outline[i - 1], outline[i]].map(([x, z]) => [side * x, z]);
      const [dx, dz] = [b[0] - a[0], b[1] - a[1]];
      const strip = (depth, height, y) =>
        box([depth, height, Math.hypot(dx, dz)], [a[0] + dx / 2, y, a[1] + dz / 2], Math.atan2(dx, dz));
      boards[i % 2 ? "#2b2468" : "#352d7c"].push(...strip(0.1, BOARD, BOARD / 2));
      boards[teamColor(end)].push(...strip(0.2, 0.2, BOARD));
      shell.push(...wall(a, b, 0, HEIGHT));
      wires.push(...net(a, b, FENCE, 3));
    }
  }
  add("boards-nocol", boards);

  const goal = [at(-POST, Z), at(-POST, BACK), at(POST, BACK), at(POST, Z)];
  for (let i = 1; i < goal.length; i++) {
    shell.push(...wall(goal[i - 1], goal[i], 0, GOAL_HEIGHT));
    wires.push(...net(goal[i - 1], goal[i], GOAL_HEIGHT, 0.6));
  }
  shell.push(...wall(goal[0], goal[3], GOAL_HEIGHT, HEIGHT), ...flat(POST, GOAL_HEIGHT, end * Z, end * BACK));
  const frame = (z, thick) => [
    ...box([2 * POST + thick, thick, thick], [0, GOAL_HEIGHT, end * z]),
    ...[-POST, POST].flatMap((x) => box([thick, GOAL_HEIGHT, thick], [x, GOAL_HEIGHT / 2, end * z])),
  ];
  add("frame-nocol", { [teamColor(end)]: [...frame(Z, 0.45), ...frame(BACK, 0.15)] });

  // The ball's centre is in a goal once the whole ball is over the line. It is named for the team that scores there.
  const [team, line] = [end < 0 ? 0 : 1, Z + BALL_RADIUS];
  const scale = [POST, GOAL_HEIGHT / 2, (BACK - line) / 2];
  model.nodes.push({ name: `goal${1 - team}-volume`, translation: [0, scale[1], end * (line + scale[2])], scale });
  for (const [seat, x] of [4, -7, 11, -1].entries()) {
    const [translation, rotation] = [
      [end * x, 0, end * (14 + 3 * seat)],
      [0, team, 0, 1 - team],
    ];
    model.nodes.push({ name: `start${team}.00${seat}`, translation, rotation });
  }
}
add("nets", { white: wires }, { mode: LINES, opacity: 0.16 });
add("shell", { white: shell }, { opacity: 0 });
model.nodes.push({ name: "centre" });

const bytes = Buffer.from(new Float32Array(numbers).buffer);
const file = {
  asset: { version: "2.0" },
  extensionsUsed: ["KHR_materials_unlit"],
  scene: 0,
  scenes: [{ nodes: [...model.nodes.keys()] }],
  ...model,
  bufferViews: [{ buffer: 0, byteLength: bytes.length, byteStride: 12, target: 34962 }],
  buffers: [{ byteLength: bytes.length, uri: `data:application/octet-stream;base64,${bytes.toString("base64")}` }],
};
writeFileSync(new URL("arena.gltf", import.meta.url), `${JSON.stringify(file)}\n`);
