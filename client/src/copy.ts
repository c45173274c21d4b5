import type { Control } from "./control.ts";
import { identity, type Playhead, type Samples, type Transform } from "./interpolation.ts";
import type { Track } from "./motion/index.ts";
import { FROZEN, SLOT_OWNER } from "./protocol.ts";
import type { BuiltIns } from "./schema.ts";
import type { Driver, Stepper } from "./stepper.ts";

export const ownershipIn = (values: unknown[]) => values[SLOT_OWNER] as BuiltIns["$owner"] | undefined;

export const frozenIn = (values: unknown[]) => !!((ownershipIn(values)?.may ?? 0) & FROZEN);

/** What draws a child with its parent. The plugin "parenting" has it. */
export interface Link {
  /** The id of the parent that the game has been told of. */
  readonly parent: number | undefined;
  /** Writes the transform to draw, or that at one sync. */
  draw(out: Transform, pinned: number | undefined): void;
  /** Turns the newest sample into a place in the world. */
  newest(out: Transform): void;
}

/**
 * This client's copy of an entity: its values, and where it is drawn. A game sees it through an `Entity`.
 * Every field is set from the start, so that all copies have one shape in the engine.
 */
export class Copy {
  readonly id: number;
  /** The newest replicated values, by slot. */
  readonly values: unknown[] = [];
  /** The values that the game has been told of, with its own writes. */
  told: unknown[] = [];
  /** This client's undecided writes by slot, each with its number. */
  writes: Map<number, { value: unknown; number: number }> | undefined = undefined;
  track: Track | undefined = undefined;
  samples: Samples | undefined = undefined;
  /** Set while this client moves it. */
  control: Control | undefined = undefined;
  /** Set while it is in a set, whether or not this client predicts that. */
  member: Driver | undefined = undefined;
  /** Set while it has a parent, and for a moment after. */
  link: Link | undefined = undefined;
  /** How many of this client's groups it is in. */
  groupCount = 0;
  /** The last sync that carried its whole state. */
  enteredAt = -1;
  destroyed = false;

  readonly #playhead: Playhead;
  readonly #stepper: Stepper;
  #driver: Driver | undefined;
  #drawn: Transform | undefined;
  #drawnFrame = -1;
  #pinned: number | undefined;
  #latest: Transform | undefined;

  constructor(id: number, playhead: Playhead, stepper: Stepper) {
    this.id = id;
    this.#playhead = playhead;
    this.#stepper = stepper;
  }

  get ownership(): BuiltIns["$owner"] | undefined {
    return ownershipIn(this.values);
  }

  get frozen(): boolean {
    return frozenIn(this.values);
  }

  /** The value of a slot as the game sees it. */
  shown(slot: number): unknown {
    const { told } = this;
    const ownership = slot === SLOT_OWNER && frozenIn(told) && ownershipIn(told);
    return ownership ? { ...ownership, may: ownership.may - FROZEN } : told[slot];
  }

  /** What moves it here, in place of the samples. */
  get driver(): Driver | undefined {
    return this.#driver;
  }

  /** Gives it to a driver, or back to the server's samples. The stepper runs a driver only while it has a copy. */
  drive(driver: Driver | undefined): void {
    if (this.#driver && this.#driver !== driver) this.#stepper.drivers.delete(this.#driver);
    if (driver) this.#stepper.drivers.add(driver);
    this.#driver = driver;
    this.#drawnFrame = -1;
  }

  /** Draws it as it was at one sync, or with undefined at the playhead again. */
  pin(sync: number | undefined): void {
    this.#pinned = sync;
    this.#drawnFrame = -1;
  }

  /** Returns the transform to draw now. The object is reused. */
  draw(): Transform {
    const { frame } = this.#playhead;
    this.#drawn ??= identity();
    if (this.#driver) this.#driver.draw(this.#drawn, this.#stepper.blend);
    else if (this.link || this.#drawnFrame !== frame) this.interpolate(this.#drawn);
    this.#drawnFrame = frame;
    return this.#drawn;
  }

  /** Writes the transform that the server's samples give for the time being drawn. */
  interpolate(out: Transform): void {
    const { from, blend } = this.#playhead;
    if (this.link) this.link.draw(out, this.#pinned);
    else if (this.#pinned === undefined) {
      const life = this.samples?.read(out, from, blend);
      this.#playhead.mix?.(out, this.samples, life);
    } else this.samples?.read(out, this.#pinned, 0);
  }

  /** Returns the newest transform from the server. The object is reused. */
  newest(): Transform {
    this.#latest ??= identity();
    this.samples?.read(this.#latest, this.#playhead.newest, 0);
    this.link?.newest(this.#latest);
    return this.#latest;
  }

  /** Stops its transform where it is drawn, once it is out of the room. */
  detach(): void {
    this.draw();
    this.newest();
    this.samples = undefined;
    this.drive(undefined);
  }
}
