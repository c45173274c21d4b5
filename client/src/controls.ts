import { type Correction, Mover } from "./control.ts";
import type { Copy } from "./copy.ts";
import type { Delta } from "./delta.ts";
import { sub } from "./math.ts";
import * as wire from "./protocol.ts";
import type { Reader } from "./reader.ts";

/** The entities that this client moves, and the records that hand them over and correct them. */
export class Controls {
  /** A copy's `control` is set exactly while it has an entry here. */
  readonly movers = new Map<Copy, Mover>();
  readonly #player: number;
  readonly #flat: boolean;

  constructor(player: number, flat: boolean) {
    this.#flat = flat;
    this.#player = player;
  }

  /** Forgets the last connection's epochs. A control that the new one's first sync does not reset then ends. */
  restart(): void {
    for (const mover of this.movers.values()) mover.epoch = undefined;
  }

  /** Applies the rest of a reset record. */
  reset(copy: Copy | undefined, r: Reader, delta: Delta): void {
    const epoch = r.uint();
    const transform = {
      position: r.vec(8, this.#flat),
      rotation: r.quat(4, this.#flat),
      scale: r.vec(8, this.#flat, 1),
    };
    const velocity = r.vec(4, this.#flat);
    if (!copy) return;
    const mover = this.movers.get(copy) ?? new Mover(copy, this.#flat);
    delta.reports.push({ kind: "control", copy, control: mover });
    if (mover.epoch) {
      const correction = { offset: sub(transform.position, mover.position), reset: true };
      delta.reports.push({ kind: "correction", copy, correction });
    }
    mover.reset(epoch, transform, velocity);
    this.movers.set(copy, mover);
    copy.control = mover;
    copy.drive(mover);
  }

  /** Applies the rest of a correction record. */
  correct(copy: Copy | undefined, r: Reader, delta: Delta): void {
    const flags = r.byte();
    const correction: Correction = {};
    if (flags & wire.HAS_POSITION) correction.offset = r.vec(4, this.#flat);
    if (flags & wire.HAS_ROTATION) correction.rotation = r.quat(4, this.#flat);
    if (flags & wire.HAS_SCALE) correction.scale = r.vec(8, this.#flat, 1);
    if (flags & wire.HAS_IMPULSE) correction.impulse = r.vec(4, this.#flat);
    const mover = copy && this.movers.get(copy);
    if (!copy || !mover) return;
    mover.correct(correction);
    delta.reports.push({ kind: "correction", copy, correction });
  }

  /** Ends the control of each entity that has gone, or that this client may no longer move. */
  prune(delta: Delta): void {
    for (const [copy, mover] of this.movers) {
      const { ownership } = copy;
      const mayMove = ownership?.player === this.#player && ownership.may & wire.MAY_MOVE;
      if (mayMove && copy.groupCount && mover.epoch !== undefined) continue;
      this.movers.delete(copy);
      copy.control = undefined;
      if (!copy.groupCount) copy.detach();
      else if (copy.driver === mover) copy.drive(undefined);
      delta.reports.push({ kind: "control", copy, control: undefined });
    }
  }
}
