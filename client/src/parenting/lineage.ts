import type { Copy, Link } from "../copy.ts";
import { identity, type Playhead, Samples, scaleBetween, type Transform } from "../interpolation.ts";
import { add, addScaled, cross, lerp, nlerp, product, scale, type Vec3, vec3 } from "../math.ts";
import { SLOT_SCALE, SLOT_TELEPORTS } from "../protocol.ts";

/** The seconds that an entity takes to go to or from a parent that is drawn in the present. */
const CARRY_FADE = 0.2;
/** The seconds by which a span outlasts its replacement, since a callback draws the past again. */
const SPAN_KEPT = 1;
/** Seconds by which two reckonings of one sync's time may differ. */
const ROUNDING = 1e-9;

/** A stretch of an entity's syncs with one parent, or with none. Its samples are relative to that parent. */
interface Span {
  parent: Copy | undefined;
  samples: Samples | undefined;
  /** Its first sync, and its last. */
  since: number;
  until: number;
  /** It takes over from the span before it during this part of the time being drawn, in seconds. */
  start: number;
  fade: number;
}

/** An entity's recent parents. It draws the entity with them, and fades from one to the next. */
export class Lineage implements Link {
  readonly #copy: Copy;
  readonly #playhead: Playhead;
  readonly #slot: number;
  /** Oldest first. */
  #spans: Span[] = [];
  readonly #own = identity();
  readonly #mixed = identity();
  /** Set while it asks its parent, who may lately have been its child. That then gets what was last drawn. */
  #asking = false;

  constructor(copy: Copy, playhead: Playhead, slot: number) {
    this.#copy = copy;
    this.#playhead = playhead;
    this.#slot = slot;
    if (copy.samples && copy.samples.first < playhead.newest) this.#spans = [this.#span(undefined)];
  }

  /** The parent that the last sync gave. */
  get carrier(): Copy | undefined {
    return this.#spans.at(-1)?.parent;
  }

  get parent(): number | undefined {
    return this.#copy.told[this.#slot] as number | undefined;
  }

  #span(parent: Copy | undefined, start = -Infinity, fade = 0): Span {
    return { parent, samples: this.#copy.samples, since: this.#playhead.newest, until: Infinity, start, fade };
  }

  /** Takes a sync, and returns whether the entity still needs a lineage. */
  follow(parent: Copy | undefined, interval: number, inPresent: (copy: Copy | undefined) => boolean): boolean {
    const { track, samples, values, told } = this.#copy;
    const playhead = this.#playhead;
    const { newest, newestTime } = playhead;
    const old = this.#spans.at(-1);
    while (this.#spans[1]?.since < newest - SPAN_KEPT / interval) this.#spans.shift();

    if (!old || !track || !samples || old.samples !== samples) {
      this.#spans = [this.#span(parent)];
    } else if (old.parent !== parent) {
      const life = (values[SLOT_TELEPORTS] as number | undefined) ?? 0;
      const glides = samples.read(this.#own, newest - 1, 0) === life;
      // Nothing is interpolated or extrapolated from one span's samples to another's.
      old.until = newest - 1;
      this.#copy.samples = new Samples(playhead);
      this.#copy.samples.record(track, values[SLOT_SCALE] as Vec3 | undefined, life);
      // In a stall too, the moment has passed by the time that the sync comes.
      const ahead = inPresent(parent) || inPresent(old.parent) || playhead.sought > newestTime;
      const fade = glides ? (ahead ? CARRY_FADE : interval) : 0;
      this.#spans.push(this.#span(parent, ahead ? (glides ? this.#now : -Infinity) : newestTime - fade, fade));
    }
    return !!parent || this.#spans.length > 1 || !!told[this.#slot];
  }

  get #now(): number {
    return Math.max(this.#playhead.sought, this.#playhead.time);
  }

  /** How far a span has taken over. A callback about the entity sees it as it was at that sync. */
  #share({ since, start, fade }: Span, pinned: number | undefined): number {
    if (pinned !== undefined) return since <= pinned ? 1 : 0;
    const passed = this.#now - start;
    return passed + ROUNDING >= fade ? 1 : passed > 0 ? passed / fade : 0;
  }

  draw(out: Transform, pinned: number | undefined): void {
    if (this.#asking || !this.#copy.samples) return;
    const spans = this.#spans;
    const mixed = this.#mixed;
    let first = spans.length - 1;
    while (first && this.#share(spans[first], pinned) < 1) first--;
    this.#asking = true;
    this.#drawSpan(mixed, spans[first], pinned);
    for (let i = first + 1; i < spans.length; i++) {
      const share = this.#share(spans[i], pinned);
      if (!share) continue;
      this.#drawSpan(this.#own, spans[i], pinned);
      blendInto(mixed, this.#own, share);
    }
    this.#asking = false;
    Object.assign(out.position, mixed.position);
    Object.assign(out.rotation, mixed.rotation);
    Object.assign(out.scale, mixed.scale);
  }

  #drawSpan(out: Transform, { parent, samples, until }: Span, pinned: number | undefined): void {
    const playhead = this.#playhead;
    const sync = Math.min(pinned ?? playhead.from, until);
    const life = samples?.read(out, sync, pinned === undefined && sync < until ? playhead.blend : 0);
    if (parent) relativeTo(parent.draw(), out);
    else if (pinned === undefined) playhead.mix?.(out, samples, life);
  }

  newest(out: Transform): void {
    const parent = this.carrier;
    if (!parent || this.#asking || !this.#copy.samples) return;
    this.#asking = true;
    relativeTo(parent.newest(), out);
    this.#asking = false;
  }
}

/** Turns a child's transform into its place in the world, given its parent's. */
function relativeTo(parent: Transform, { position, rotation }: Transform): void {
  // A control's rotation is the game's own, and may have any length.
  const turn = nlerp(parent.rotation, parent.rotation, 0);
  const twice = scale(cross(turn, position), 2);
  Object.assign(position, add(parent.position, add(addScaled(position, twice, turn.w), cross(turn, twice))));
  Object.assign(rotation, product(turn, rotation));
}

function blendInto(from: Transform, to: Transform, share: number): void {
  const axis = (name: keyof Vec3) => scaleBetween(from.scale[name], to.scale[name], share);
  Object.assign(from.position, lerp(from.position, to.position, share));
  Object.assign(from.rotation, nlerp(from.rotation, to.rotation, share));
  Object.assign(from.scale, vec3(axis("x"), axis("y"), axis("z")));
}
