import type { Body } from "../collision/body.ts";
import type { Vec3 } from "../math.ts";

/** What a level adds to the ids of its asset's colliders, as Go's `collision.BaseIDs`. */
export const BASE_IDS = 2 ** 40;

const AXES = ["x", "y", "z"] as const;
/** The most bodies in a leaf. */
const LEAF = 4;

interface Node {
  low: number[];
  high: number[];
  /** A leaf has the ids, and any other node its two halves. */
  leaf?: number[];
  halves?: Node[];
}

/** A tree of bounds over bodies that never move. Within it, the first has the id 1. */
export class Tree {
  readonly #bodies: (Body | undefined)[];
  readonly #root: Node;

  constructor(bodies: (Body | undefined)[]) {
    this.#bodies = bodies;
    this.#root = this.#build(bodies.flatMap((body, i) => (body ? i + 1 : [])));
  }

  #body(id: number): Body {
    return this.#bodies[id - 1] as Body;
  }

  /** Splits at the median along the axis on which the centres are most spread, so that the depth is logarithmic. */
  #build(ids: number[]): Node {
    const node: Node = { low: [], high: [] };
    const spreads = AXES.map((axis) => {
      let [low, high, first, last] = [Infinity, -Infinity, Infinity, -Infinity];
      for (const id of ids) {
        const { centre, extent } = this.#body(id);
        low = Math.min(low, centre[axis] - extent[axis]);
        high = Math.max(high, centre[axis] + extent[axis]);
        first = Math.min(first, centre[axis]);
        last = Math.max(last, centre[axis]);
      }
      node.low.push(low);
      node.high.push(high);
      return last - first;
    });
    if (ids.length <= LEAF) node.leaf = ids;
    else {
      const axis = AXES[spreads.indexOf(Math.max(...spreads))];
      ids.sort((a, b) => this.#body(a).centre[axis] - this.#body(b).centre[axis]);
      const middle = ids.length >> 1;
      node.halves = [this.#build(ids.slice(0, middle)), this.#build(ids.slice(middle))];
    }
    return node;
  }

  /** Visits each body that a moving one could touch, and a few more. It goes in order of id, which settles ties. */
  search(body: Body, motion: Vec3, visit: (body: Body, id: number) => void): void {
    const [from, size, by] = [body.centre, body.extent, motion].map(({ x, y, z }) => [x, y, z]);
    const found: number[] = [];
    const open = [this.#root];
    for (let node = open.pop(); node; node = open.pop()) {
      if (!crosses(node, from, size, by)) continue;
      if (node.halves) open.push(...node.halves);
      else found.push(...(node.leaf as number[]));
    }
    for (const id of found.sort((a, b) => a - b)) visit(this.#body(id), BASE_IDS + id);
  }
}

/** Whether a box meets a node's bounds at some moment of a motion. Both are padded, so rounding hides no contact. */
function crosses({ low, high }: Node, from: number[], size: number[], by: number[]): boolean {
  let enters = 0;
  let leaves = 1;
  for (let i = 0; i < 3; i++) {
    const near = low[i] - size[i] - from[i];
    const far = high[i] + size[i] - from[i];
    if (by[i]) {
      enters = Math.max(enters, Math.min(near / by[i], far / by[i]));
      leaves = Math.min(leaves, Math.max(near / by[i], far / by[i]));
    } else if (near > 0 || far < 0) return false;
  }
  return enters <= leaves;
}
