// The scenery around the arena. Nothing collides with it.
import {
  BackSide,
  BoxGeometry,
  BufferGeometry,
  Color,
  Float32BufferAttribute,
  Group,
  Mesh,
  MeshBasicMaterial,
  PlaneGeometry,
  Points,
  PointsMaterial,
  SphereGeometry,
} from "three";
import { CORNER, GOAL_DEPTH, GOAL_WIDTH, LENGTH, WIDTH } from "../gen/match.js";
import { assemble, drawTexture, GOLD, TEAM_COLORS } from "./paint";

const [X, Z, POST] = [WIDTH / 2, LENGTH / 2, GOAL_WIDTH / 2];
/** Metres from the pitch to the stands. The camera keeps within it. */
export const MARGIN = 7;
const TIERS = 8;

type Parts = Parameters<typeof assemble>[0];
const box = (width: number, height: number, depth: number, x: number, y: number, z: number) =>
  new BoxGeometry(width, height, depth).translate(x, y, z);
const colorAt = (z: number) => TEAM_COLORS[z < 0 ? 0 : 1];

export function buildStadium(): Group {
  const parts: Parts = [];
  const crowd = addStands(parts);
  addSkyline(parts);
  const scenery = new Mesh(assemble(parts), new MeshBasicMaterial({ vertexColors: true }));
  return new Group().add(buildGrass(), buildSky(), crowd, scenery);
}

function buildSky() {
  const map = drawTexture(1, 256, (pen) => {
    const fade = pen.createLinearGradient(0, 0, 0, 256);
    const stops = {
      0.2: "#150f45",
      0.36: "#4a2a8a",
      0.43: "#d8528c",
      0.48: "#ffb060",
      0.5: "#ffb060",
      0.51: "#120d2e",
    };
    for (const [at, color] of Object.entries(stops)) fade.addColorStop(Number(at), color);
    pen.fillStyle = fade;
    pen.fillRect(0, 0, 1, 256);
  });
  const sky = new Mesh(new SphereGeometry(400, 16, 16), new MeshBasicMaterial({ map, side: BackSide }));
  sky.renderOrder = 1; // after what hides most of it
  return sky;
}

function buildGrass() {
  const [width, length, scale] = [WIDTH + 2 * MARGIN, LENGTH + 2 * MARGIN, 24];
  const map = drawTexture(width * scale, length * scale, (pen) => {
    pen.setTransform(scale, 0, 0, scale, (width * scale) / 2, (length * scale) / 2); // metres, from the centre spot
    pen.fillStyle = "#1d1745";
    pen.fillRect(-width, -length, 2 * width, 2 * length);
    const outline = new Path2D();
    for (const end of [-1, 1]) {
      const corner = [X, Z - CORNER, X - CORNER, Z, POST, Z, POST, Z + GOAL_DEPTH];
      for (let i = 0; i < 8; i += 2) outline.lineTo(end * corner[i], end * corner[i + 1]);
      for (let i = 6; i >= 0; i -= 2) outline.lineTo(-end * corner[i], end * corner[i + 1]);
    }
    pen.clip(outline);
    for (let stripe = -10; stripe < 10; stripe++) {
      pen.fillStyle = stripe % 2 ? "#1f9455" : "#27a862";
      pen.fillRect(-X, (stripe * Z) / 7, WIDTH, Z / 7);
    }
    const dusk = pen.createRadialGradient(0, 0, Z / 4, 0, 0, 1.3 * Z);
    dusk.addColorStop(0, "#10205000");
    dusk.addColorStop(1, "#10205090");
    pen.fillStyle = dusk;
    pen.fill(outline);
    pen.strokeStyle = "#ffffffc0";
    pen.lineWidth = 0.25;
    for (const end of [-1, 1]) {
      const area = new Path2D();
      area.rect(-POST - 3, end * Z, GOAL_WIDTH + 6, -end * 8);
      pen.fillStyle = `${colorAt(end)}d8`;
      pen.fill(area);
      pen.fillRect(-POST, end * Z, GOAL_WIDTH, end * GOAL_DEPTH);
      pen.stroke(area);
    }
    pen.arc(0, 0, 6, 0, 2 * Math.PI);
    pen.moveTo(-X, 0);
    pen.lineTo(X, 0);
    pen.stroke();
  });
  map.anisotropy = 4;
  return new Mesh(new PlaneGeometry(width, length).rotateX(-Math.PI / 2), new MeshBasicMaterial({ map }));
}

/** Adds four stands and their floodlights, and returns the crowd. */
function addStands(parts: Parts): Points {
  const [positions, colors]: number[][] = [[], []];
  for (let quarter = 0; quarter < 4; quarter++) {
    const [half, away] = quarter % 2 ? [Z + MARGIN, X + MARGIN] : [X + MARGIN, Z + MARGIN];
    const turn = (quarter * Math.PI) / 2;
    const [sin, cos] = [Math.sin(turn), Math.cos(turn)];
    const add = (color: string, shape: BufferGeometry) => parts.push([color, shape.rotateY(turn)]);
    for (let tier = 0; tier < TIERS; tier++) {
      const [out, top] = [1.4 * tier, 1.5 + 0.9 * tier];
      const tall = tier ? 0.9 : top;
      add(tier % 2 ? "#241c58" : "#1b1546", box(2 * (half + out), tall, 1.4, 0, top - tall / 2, away + out + 0.7));
      for (let along = -half - out; along < half + out; along += 0.7 + Math.random()) {
        const [x, z] = [along * cos + (away + out) * sin, (away + out) * cos - along * sin];
        const shirt =
          Math.random() < 0.7 ? colorAt(z + 20 * (Math.random() - 0.5)) : Math.random() < 0.5 ? GOLD : "white";
        positions.push(x, top + 0.3 + 0.2 * Math.random(), z);
        colors.push(...new Color(shirt).multiplyScalar(0.06 + 0.24 * Math.random()).toArray());
      }
    }
    const rim = 1.4 * TIERS;
    add("#ff8fd0", box(2 * (half + rim), 0.25, 0.3, 0, 2 + 0.9 * TIERS, away + rim));
    for (const x of [-0.6 * half, 0.6 * half]) {
      add("#1b1546", box(0.5, 19, 0.5, x, 9.5, away + rim + 0.5));
      add("#1b1546", box(5.6, 2.9, 0.4, x, 19.6, away + rim));
      for (let lamp = 0; lamp < 8; lamp++) {
        add("#fff6d8", box(1, 1, 0.4, x + 1.3 * (lamp % 4) - 1.95, lamp < 4 ? 19 : 20.2, away + rim - 0.2));
      }
    }
  }
  const people = new BufferGeometry()
    .setAttribute("position", new Float32BufferAttribute(positions, 3))
    .setAttribute("color", new Float32BufferAttribute(colors, 3));
  const map = drawTexture(32, 32, (pen) => {
    pen.fillStyle = "white";
    pen.fill(new Path2D("M10 8a6 6 0 1 1 0 .1zM5 32V22q0-7 11-7t11 7v10z")); // a head and shoulders
  });
  return new Points(people, new PointsMaterial({ size: 1.7, map, alphaTest: 0.5, vertexColors: true }));
}

function addSkyline(parts: Parts) {
  for (let i = 0; i < 90; i++) {
    const height = 22 + 32 * Math.random() ** 2;
    const tower = new PlaneGeometry(8 + 8 * Math.random(), height).translate(0, height / 2, -200 - 10 * (i % 3));
    parts.push([["#4c2878", "#6a3284", "#8a3c88"][i % 3], tower.rotateY((i * Math.PI) / 45)]);
  }
}
