// The models are built once, and shared by every match.
import {
  BoxGeometry,
  CircleGeometry,
  ConeGeometry,
  CylinderGeometry,
  Float32BufferAttribute,
  Group,
  IcosahedronGeometry,
  Mesh,
  MeshBasicMaterial,
  MeshLambertMaterial,
  RingGeometry,
  SphereGeometry,
  Vector3,
} from "three";
import { BALL_RADIUS, KART_RADIUS } from "../gen/match.js";
import { assemble, GOLD, TEAM_COLORS } from "./paint";

const DARK = "#1c1830";
const lit = new MeshLambertMaterial({ vertexColors: true, flatShading: true });

/** A box whose top falls to `nose` of its height at the front. */
function wedge(width: number, height: number, length: number, nose: number) {
  const shape = new BoxGeometry(width, height, length).translate(0, height / 2, 0);
  const at = shape.attributes.position;
  for (let i = 0; i < at.count; i++) if (at.getZ(i) > 0) at.setXY(i, 0.75 * at.getX(i), nose * at.getY(i));
  return shape;
}

// The ground is at y = 0 here, and the nose is along +Z.
const bodies = TEAM_COLORS.map((color) =>
  assemble([
    [DARK, new BoxGeometry(1.2, 0.14, 1.9).translate(0, 0.24, 0)],
    [color, wedge(1.1, 0.5, 1.9, 0.4).translate(0, 0.3, 0.05)],
    ["white", wedge(0.26, 0.51, 1.92, 0.42).translate(0, 0.3, 0.05)],
    ["white", new BoxGeometry(1.4, 0.16, 0.22).translate(0, 0.32, 1.02)],
    [color, new BoxGeometry(1.6, 0.07, 0.4).rotateX(0.2).translate(0, 1.12, -0.9)],
    [DARK, new BoxGeometry(0.56, 0.4, 0.4).translate(0, 0.88, -0.2)],
    ["white", new SphereGeometry(0.3, 10, 8).translate(0, 1.3, -0.16)],
    [DARK, new SphereGeometry(0.25, 8, 6).scale(1, 0.55, 1).translate(0, 1.31, -0.05)],
    ...[-1, 1].flatMap((side): Parameters<typeof assemble>[0] => [
      [DARK, new BoxGeometry(0.07, 0.4, 0.16).translate(0.4 * side, 0.92, -0.82)],
      ["white", new BoxGeometry(0.05, 0.24, 0.46).translate(0.8 * side, 1.14, -0.9)],
      ["#ff3050", new BoxGeometry(0.26, 0.1, 0.05).translate(0.38 * side, 0.66, -0.92)],
    ]),
    ["#9aa0b8", new CylinderGeometry(0.13, 0.18, 0.3, 8).rotateX(Math.PI / 2).translate(0, 0.48, -1)],
  ]),
);
const WHEEL_RADIUS = 0.36;
const wheel = assemble([
  [DARK, new CylinderGeometry(WHEEL_RADIUS, WHEEL_RADIUS, 0.34, 10)],
  [GOLD, new CylinderGeometry(0.19, 0.19, 0.36, 5)],
]).rotateZ(Math.PI / 2);
const fire = new ConeGeometry(0.22, 1, 6).translate(0, 0.5, 0).rotateX(-Math.PI / 2);
const glowing = new MeshBasicMaterial({ color: GOLD });

/** A kart, about the centre of its sphere. */
export class Kart extends Group {
  readonly #body: Mesh;
  readonly #wheels: Mesh[] = [];
  readonly #flame = new Mesh(fire, glowing);

  constructor(team: number) {
    super();
    this.#body = new Mesh(bodies[team - 1], lit).add(this.#flame);
    this.#body.position.y = -KART_RADIUS;
    this.#flame.position.set(0, 0.48, -1.1);
    this.#flame.visible = false;
    for (let i = 0; i < 4; i++) {
      const mesh = new Mesh(wheel, lit);
      mesh.position.set(i % 2 ? 0.72 : -0.72, WHEEL_RADIUS - KART_RADIUS, i < 2 ? 0.6 : -0.55);
      mesh.rotation.order = "YXZ";
      this.#wheels.push(mesh);
    }
    this.add(this.#body, ...this.#wheels);
  }

  /** Turns the wheels and leans the body. The velocity is in the kart's own axes. */
  animate(velocity: Vector3, boosting: boolean, dt: number) {
    for (const [i, { rotation }] of this.#wheels.entries()) {
      rotation.x += (velocity.z * dt) / WHEEL_RADIUS;
      if (i < 2) rotation.y = -0.1 * velocity.x; // into the turn, against the skid
    }
    this.#body.rotation.set(-0.02 * velocity.y, 0, -0.025 * velocity.x);
    this.#flame.visible = boosting;
    this.#flame.scale.z = 0.7 + 0.6 * Math.random();
  }
}

/** A football: the faces around the twelve corners of an icosahedron are dark. */
function football() {
  const shape = new IcosahedronGeometry(BALL_RADIUS, 3);
  const [at, corners] = [shape.attributes.position, new IcosahedronGeometry(BALL_RADIUS).attributes.position];
  const tips = Array.from({ length: corners.count }, (_, i) => new Vector3().fromBufferAttribute(corners, i));
  const colors: number[] = [];
  for (let face = 0; face < at.count; face += 3) {
    const points = [0, 1, 2].map((i) => new Vector3().fromBufferAttribute(at, face + i));
    const dark = points.some((point) => tips.some((tip) => tip.distanceTo(point) < 0.01));
    colors.push(...Array(9).fill(dark ? 0.02 : 1));
  }
  return shape.setAttribute("color", new Float32BufferAttribute(colors, 3));
}

const ball = football();
/** Each ball has its own material, since a match fades it. */
export const makeBall = () =>
  new Mesh(ball, new MeshLambertMaterial({ vertexColors: true, emissive: 0x202028, transparent: true }));

const disc = new CircleGeometry(1, 20).rotateX(-Math.PI / 2);
const ring = new RingGeometry(1.15, 1.28, 32).rotateX(-Math.PI / 2);
const shade = new MeshBasicMaterial({ color: 0x081028, transparent: true, opacity: 0.45, depthWrite: false });

export function makeShadow(radius: number) {
  const shadow = new Mesh(disc, shade);
  shadow.scale.setScalar(radius);
  shadow.position.y = 0.03;
  return shadow;
}

/** The ball's shadow has a ring, to show where it will come down. */
export const makeBallShadow = () => makeShadow(BALL_RADIUS).add(new Mesh(ring, glowing));
