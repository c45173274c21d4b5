import {
  DataTexture,
  LinearFilter,
  LinearMipmapLinearFilter,
  Mesh,
  PlaneGeometry,
  RepeatWrapping,
  ShaderMaterial,
} from "three";
import { ARENA_RADIUS } from "../gen/horde.js";
import { LIGHT_GLSL, lighting } from "./light";

const PIXELS = 512;
const STONES = 10; // across one tile of the texture

/** A repeatable number from 0 to 1. */
export function hash(n: number) {
  return Math.abs(Math.sin(n * 127.1) * 43758.5) % 1;
}

/** Tiling flagstones, each the area nearest to a scattered point. Red is their brightness, and green a slow swell. */
function flagstones() {
  const seeds = Array.from({ length: STONES * STONES }, (_, i) => [hash(i + 0.1), hash(i + 0.4), hash(i + 0.7)]);
  const data = new Uint8Array(PIXELS * PIXELS * 4);
  for (let i = 0; i < PIXELS * PIXELS; i++) {
    const x = ((i % PIXELS) / PIXELS) * STONES;
    const y = (Math.floor(i / PIXELS) / PIXELS) * STONES;
    let nearest = 9;
    let second = 9;
    let tone = 0;
    for (let near = 0; near < 9; near++) {
      const column = Math.floor(x) + (near % 3) - 1;
      const row = Math.floor(y) + Math.floor(near / 3) - 1;
      const seed = seeds[((row + STONES) % STONES) * STONES + ((column + STONES) % STONES)];
      const dx = column + 0.15 + 0.7 * seed[0] - x;
      const dy = row + 0.15 + 0.7 * seed[1] - y;
      const distance = Math.sqrt(dx * dx + dy * dy);
      second = Math.min(second, Math.max(distance, nearest));
      if (distance < nearest) {
        nearest = distance;
        tone = 0.6 + 0.3 * seed[2] + 0.16 * (dx - dy);
      }
    }
    const joint = Math.min((second - nearest) * 11, 1);
    data[4 * i] = 235 * (0.3 + (tone - 0.3) * joint) * (0.92 + 0.12 * Math.random());
    const [u, v] = [(x / STONES) * 2 * Math.PI, (y / STONES) * 2 * Math.PI];
    data[4 * i + 1] = 128 + 60 * Math.sin(2 * u + 2 * Math.sin(3 * v)) + 60 * Math.sin(v + 2 * Math.sin(3 * u));
  }
  const texture = new DataTexture(data, PIXELS, PIXELS);
  texture.wrapS = texture.wrapT = RepeatWrapping;
  texture.magFilter = LinearFilter;
  texture.minFilter = LinearMipmapLinearFilter;
  texture.generateMipmaps = texture.needsUpdate = true;
  return texture;
}

export function createGround() {
  const material = new ShaderMaterial({
    uniforms: { ...lighting, stones: { value: flagstones() } },
    vertexShader: /* glsl */ `
      varying vec3 at;
      void main() {
        at = position;
        gl_Position = projectionMatrix * viewMatrix * vec4(at, 1.);
      }`,
    fragmentShader: /* glsl */ `${LIGHT_GLSL}
      uniform sampler2D stones;
      varying vec3 at;
      float line(float away, float width) { return width * width / (away * away + width * width); }
      void main() {
        float stone = texture2D(stones, at.xz / 15.).r, swell = texture2D(stones, at.xz / 67.).g;
        float moss = smoothstep(.45, .8, swell + .6 * (.6 - stone)), radius = length(at.xz);
        vec3 paint = stone * stone * mix(vec3(.3, .28, .31), vec3(.15, .23, .18), moss);

        float runes = line(radius - 5.5, .04) + line(radius - 6.3, .025);
        runes += line(radius - 5.9, .09) * step(.3, sin(24. * atan(at.z, at.x) + time));
        float border = line(radius - ${ARENA_RADIUS + 0.5}, .14);
        paint *= 1. - .6 * step(${ARENA_RADIUS + 0.5}, radius);
        vec3 glow = vec3(.1, .95, .75) * (.35 * runes * stone + border);
        gl_FragColor = vec4(develop(paint * lightAt(at, vec3(0., 1., 0.)) + glow, at), 1.);
      }`,
  });
  return new Mesh(new PlaneGeometry(400, 400).rotateX(-Math.PI / 2), material);
}
