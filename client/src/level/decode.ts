// The other end of Go's internal/levelcode. docs/protocol.md has the format.
import type { Collider } from "../collision/shape.ts";
import { vec3 } from "../math.ts";
import { Reader } from "../reader.ts";

/** "UMPL", as a little-endian number. */
const MAGIC = 0x4c504d55;
const VERSION = 1;
/** How many numbers a collider has. */
const FIELDS = 14;

function readNumber(r: Reader): number {
  const tag = r.uint();
  if (tag % 2) return r.float(tag === 1 ? 4 : 8);
  const zigzag = tag / 2;
  return (zigzag % 2 ? -(zigzag + 1) / 2 : zigzag / 2) / 100;
}

/** Returns a level's colliders in order of id. A mesh, which only the steps' module reads, leaves undefined in its place. */
export function decodeLevel(data: Uint8Array): (Collider | undefined)[] {
  const r = new Reader(data);
  if (r.fixed32() !== MAGIC || r.uint() !== VERSION) throw new Error("it is not a level that this SDK reads");
  for (let meshes = r.count(); meshes > 0; meshes--) r.bytes();
  const fields = new Array<number>(FIELDS).fill(0);
  return Array.from({ length: r.count() }, () => {
    const changed = r.uint();
    for (let i = 0; i < FIELDS; i++) if (changed & (1 << i)) fields[i] = readNumber(r);
    const [x, y, z, halfX, halfY, halfZ, radius, i, j, k, w, mesh, oneWay, blocks] = fields;
    if (mesh) return undefined;
    return {
      shape: { half: vec3(halfX, halfY, halfZ), radius },
      position: vec3(x, y, z),
      rotation: { x: i, y: j, z: k, w },
      ...(oneWay && { oneWay }),
      ...(blocks && { blocks }),
    };
  });
}
