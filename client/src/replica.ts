import { checksum } from "./checksum.ts";
import type { Catalog } from "./contract.ts";
import { Copy } from "./copy.ts";
import { Delta } from "./delta.ts";
import { malformed } from "./errors.ts";
import { type Playhead, Samples } from "./interpolation.ts";
import type { Vec3 } from "./math.ts";
import { Decoder, Track } from "./motion/index.ts";
import * as wire from "./protocol.ts";
import type { Reader } from "./reader.ts";
import type { Stepper } from "./stepper.ts";
import { readPatch, readValue } from "./values.ts";

const FIELD_OPS = 3;
const FIELD_WHOLE = 1;
const FIELD_PATCH = 2;

/** The groups and entities that this client holds, and the records that change them. */
export class Replica {
  /** By id. Includes those that a sync removes, until it is committed. */
  readonly copies = new Map<number, Copy>();
  /** The plugin "lists" replaces it. */
  readPatch = readPatch;
  readonly #slots: Catalog<wire.Slot>;
  readonly #playhead: Playhead;
  readonly #stepper: Stepper;
  readonly #reserved = new Map<number, Copy>();
  readonly #groups = new Map<number, Copy[]>();
  readonly #decoder = new Decoder();
  /** The copies that are in a group, as a list, since each sync goes through them all. */
  #held: Copy[] = [];
  /** The copies made since the last commit. */
  readonly #fresh = new Set<Copy>();
  #delta = new Delta();

  constructor(slots: Catalog<wire.Slot>, playhead: Playhead, stepper: Stepper) {
    this.#slots = slots;
    this.#playhead = playhead;
    this.#stepper = stepper;
  }

  /** Returns the copy that an entity will have whenever it is held. */
  reserve(id: number): Copy {
    const copy = new Copy(id, this.#playhead, this.#stepper);
    this.#reserved.set(id, copy);
    return copy;
  }

  /**
   * Applies a sync's state, and leaves the reader at the first record for this player alone.
   * After a sync that is not committed, the next must be a full one.
   */
  apply(r: Reader, full: boolean, delta: Delta): void {
    this.#delta = delta;
    if (full) this.#restart();
    let expected: number | undefined;
    while (r.more) {
      const start = r.offset;
      const tag = r.uint();
      if (tag >= wire.TAG_MOTION) this.#motion(r, this.#group(tag - wire.TAG_MOTION));
      else if (tag === wire.TAG_CHECKSUM) expected = r.fixed32();
      else if (tag < wire.TAG_CHECKSUM) this.#record(r, tag);
      else {
        r.offset = start;
        break;
      }
    }
    this.#advance(full);
    delta.mismatch = expected !== undefined && expected !== checksum(this.#held, this.#slots.all);
  }

  /** Ends a sync that was read to its end. Its new entities are now known, and those that it removed are forgotten. */
  commit(delta: Delta): void {
    this.#fresh.clear();
    for (const copy of delta.removed) this.copies.delete(copy.id);
  }

  /** Forgets every group, and what a sync that was never committed did to the set of entities. */
  #restart(): void {
    this.#groups.clear();
    for (const copy of this.copies.values()) copy.groupCount = 0;
    for (const copy of this.#fresh) this.copies.delete(copy.id);
    this.#fresh.clear();
    this.#held = [...this.copies.values()];
  }

  #record(r: Reader, tag: number): void {
    switch (tag) {
      case wire.TAG_DROP:
        this.#drop(r.uint());
        break;
      case wire.TAG_REMOVE:
        this.#remove(r, this.#group(r.uint()));
        break;
      case wire.TAG_CHANGES:
        this.#changes(r, this.#group(r.uint()));
        break;
      case wire.TAG_ADD:
        this.#add(r, r.uint());
        break;
      case wire.TAG_ENTER:
        this.#enter(r, this.#hold(r.entity()));
        break;
      case wire.TAG_HANDOVER:
        this.#handover(r, this.#known(r.entity()));
        break;
      case wire.TAG_FIELDS:
        this.#fields(r, this.#known(r.entity()));
        break;
      case wire.TAG_DESTROYED: {
        const copy = this.copies.get(r.entity());
        if (copy) copy.destroyed = true;
        break;
      }
      default:
        malformed(`unknown record ${tag}`);
    }
  }

  #group(id: number): Copy[] {
    return this.#groups.get(id) ?? [];
  }

  #known(id: number): Copy {
    return this.copies.get(id) ?? malformed(`unknown entity ${id}`);
  }

  #hold(id: number): Copy {
    let copy = this.copies.get(id);
    if (!copy) {
      copy = this.#reserved.get(id) ?? new Copy(id, this.#playhead, this.#stepper);
      this.copies.set(id, copy);
      this.#held.push(copy);
      this.#fresh.add(copy);
    }
    return copy;
  }

  #drop(group: number): void {
    for (const copy of this.#groups.get(group) ?? []) copy.groupCount--;
    this.#groups.delete(group);
  }

  #add(r: Reader, group: number): void {
    const members = this.#groups.get(group) ?? [];
    this.#groups.set(group, members);
    for (let n = r.count(); n > 0; n--) {
      const copy = this.#hold(r.entity());
      copy.groupCount++;
      members.push(copy);
    }
  }

  #remove(r: Reader, members: Copy[]): void {
    let kept = 0;
    let next = 0;
    for (let n = r.count(); n > 0; n--) {
      const entry = r.uint();
      const at = next + Math.floor(entry / 2);
      const copy = members[at] ?? malformed("bad gap");
      while (next < at) members[kept++] = members[next++];
      next++;
      copy.groupCount--;
      if (entry % 2) copy.destroyed = true;
    }
    while (next < members.length) members[kept++] = members[next++];
    members.length = kept;
  }

  #motion(r: Reader, members: Copy[]): void {
    const decoder = this.#decoder;
    decoder.reset(r.data, r.skip(r.count()), r.offset);
    for (let i = 0; i < members.length; i++) {
      const { track } = members[i];
      if (track) decoder.get(track);
    }
    if (decoder.failed) malformed("bad motion chunk");
  }

  #changes(r: Reader, members: Copy[]): void {
    let at = -1;
    for (let n = r.count(); n > 0; n--) {
      at += r.uint() + 1;
      this.#fields(r, members[at] ?? malformed("bad gap"));
    }
  }

  #handover(r: Reader, copy: Copy): void {
    if (r.data[r.offset] === 0) r.skip(1);
    else this.#motion(r, [copy]);
    this.#fields(r, copy);
  }

  #enter(r: Reader, copy: Copy): void {
    copy.enteredAt = this.#playhead.newest;
    if (r.byte()) {
      copy.track = new Track();
      if (this.#delta.early || !copy.samples) copy.samples = new Samples(this.#playhead);
      r.skip(copy.track.readState(r.data, r.offset) - r.offset);
    } else {
      copy.track = copy.samples = undefined;
    }
    for (let slot = 0; slot < copy.values.length; slot++) this.#store(copy, slot, undefined);
    this.#fields(r, copy);
  }

  #fields(r: Reader, copy: Copy): void {
    for (let header = r.uint(); header; header = r.uint()) {
      const slot = Math.floor((header - 1) / FIELD_OPS);
      const op = (header - 1) % FIELD_OPS;
      const { type } = this.#slots.at(slot);
      let value: unknown;
      if (op === FIELD_WHOLE) value = readValue(r, type);
      else if (op === FIELD_PATCH) value = this.readPatch(r, type, copy.values[slot] ?? malformed("bad fields"));
      this.#store(copy, slot, value);
    }
  }

  #store(copy: Copy, slot: number, value: unknown): void {
    if (value === copy.values[slot] && value !== 0) return; // 0 and -0 hash differently
    if (!this.#fresh.has(copy)) this.#delta.touch(copy, slot);
    copy.values[slot] = value;
  }

  /** Steps every transform, and finds who came and went. */
  #advance(full: boolean): void {
    const held = this.#held;
    const sync = this.#playhead.newest;
    const { early } = this.#delta;
    for (const copy of this.#fresh) if (copy.enteredAt !== sync) malformed("bad entity");
    this.#delta.added = [...this.#fresh];
    this.#delta.removed = [];
    let kept = 0;
    for (let i = 0; i < held.length; i++) {
      const copy = held[i];
      const { track, values } = copy;
      if (copy.groupCount) held[kept++] = copy;
      else this.#delta.removed.push(copy);
      if (!track) continue;
      if (!early && (copy.groupCount || (copy.destroyed && !full)) && copy.enteredAt !== sync) track.advance();
      const teleports = values[wire.SLOT_TELEPORTS] as number | undefined;
      copy.samples?.record(track, values[wire.SLOT_SCALE] as Vec3 | undefined, teleports ?? 0);
    }
    held.length = kept;
  }
}
