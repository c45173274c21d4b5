import { checksum } from "./checksum.ts";
import type { Entity } from "./entity.ts";
import { malformed } from "./errors.ts";
import { type Playhead, Samples } from "./interpolation.ts";
import type { Vec3 } from "./math.ts";
import { Decoder, Track } from "./motion/index.ts";
import * as wire from "./protocol.ts";
import type { Reader } from "./reader.ts";
import type { Catalog } from "./schema.ts";
import { readParts, readValue } from "./values.ts";

const FIELD_OPS = 3;
const FIELD_WHOLE = 1;
const FIELD_PARTS = 2;

/** What one sync did to the replicated state. */
export class Delta {
  readonly added: Entity[] = [];
  readonly removed: Entity[] = [];
  /** For entities already held, what the game saw in each slot that may have changed. */
  readonly before = new Map<Entity, Map<number, unknown>>();
  /** Whether the sync had a checksum that the state does not match. */
  mismatch = false;

  /** Notes a slot that is about to change. */
  touch(entity: Entity, slot: number): void {
    const slots = this.before.get(entity) ?? new Map<number, unknown>();
    if (!slots.has(slot)) this.before.set(entity, slots.set(slot, entity.shown(slot)));
  }
}

/** The groups and entities that this client holds, and the records that change them. */
export class Replica {
  /** Includes those that the last sync removed, until the session has reported them. */
  readonly entities = new Map<number, Entity>();
  readonly #slots: Catalog<wire.Slot>;
  readonly #playhead: Playhead;
  readonly #create: (id: number) => Entity;
  readonly #groups = new Map<number, Entity[]>();
  readonly #decoder = new Decoder();
  readonly #held: Entity[] = [];
  readonly #fresh = new Set<Entity>();
  #delta = new Delta();

  constructor(slots: Catalog<wire.Slot>, playhead: Playhead, create: (id: number) => Entity) {
    this.#slots = slots;
    this.#playhead = playhead;
    this.#create = create;
  }

  /** Applies a sync's state, and leaves the reader at the first record for this player alone. */
  apply(r: Reader, full: boolean): Delta {
    const delta = new Delta();
    this.#delta = delta;
    this.#fresh.clear();
    if (full) for (const group of this.#groups.keys()) this.#drop(group);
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
    this.#advance();
    delta.mismatch = expected !== undefined && expected !== checksum(this.#held, this.#slots.all);
    return delta;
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
        const entity = this.entities.get(r.entity());
        if (entity) entity.destroyed = true;
        break;
      }
      default:
        malformed(`unknown record ${tag}`);
    }
  }

  #group(id: number): Entity[] {
    return this.#groups.get(id) ?? [];
  }

  #known(id: number): Entity {
    return this.entities.get(id) ?? malformed(`unknown entity ${id}`);
  }

  #hold(id: number): Entity {
    let entity = this.entities.get(id);
    if (!entity) {
      entity = this.#create(id);
      this.entities.set(id, entity);
      this.#held.push(entity);
      this.#fresh.add(entity);
    }
    return entity;
  }

  #drop(group: number): void {
    for (const entity of this.#groups.get(group) ?? []) entity.routes--;
    this.#groups.delete(group);
  }

  #add(r: Reader, group: number): void {
    const members = this.#groups.get(group) ?? [];
    this.#groups.set(group, members);
    for (let n = r.count(); n > 0; n--) {
      const entity = this.#hold(r.entity());
      entity.routes++;
      members.push(entity);
    }
  }

  #remove(r: Reader, members: Entity[]): void {
    let kept = 0;
    let next = 0;
    for (let n = r.count(); n > 0; n--) {
      const entry = r.uint();
      const at = next + Math.floor(entry / 2);
      const entity = members[at] ?? malformed("bad gap");
      while (next < at) members[kept++] = members[next++];
      next++;
      entity.routes--;
      if (entry % 2) entity.destroyed = true;
    }
    while (next < members.length) members[kept++] = members[next++];
    members.length = kept;
  }

  #motion(r: Reader, members: Entity[]): void {
    const decoder = this.#decoder;
    decoder.reset(r.data, r.skip(r.count()), r.offset);
    for (let i = 0; i < members.length; i++) {
      const { track } = members[i];
      if (track) decoder.get(track);
    }
    if (decoder.failed) malformed("bad motion chunk");
  }

  #changes(r: Reader, members: Entity[]): void {
    let at = -1;
    for (let n = r.count(); n > 0; n--) {
      at += r.uint() + 1;
      this.#fields(r, members[at] ?? malformed("bad gap"));
    }
  }

  #handover(r: Reader, entity: Entity): void {
    if (r.data[r.offset] === 0) r.skip(1);
    else this.#motion(r, [entity]);
    this.#fields(r, entity);
  }

  #enter(r: Reader, entity: Entity): void {
    entity.enteredAt = this.#playhead.newest;
    if (r.byte()) {
      entity.track = new Track();
      entity.samples ??= new Samples(this.#playhead);
      r.skip(entity.track.readState(r.data, r.offset) - r.offset);
    } else {
      entity.track = entity.samples = undefined;
    }
    for (let slot = 0; slot < entity.values.length; slot++) this.#store(entity, slot, undefined);
    this.#fields(r, entity);
  }

  #fields(r: Reader, entity: Entity): void {
    for (let header = r.uint(); header; header = r.uint()) {
      const slot = Math.floor((header - 1) / FIELD_OPS);
      const op = (header - 1) % FIELD_OPS;
      const { type } = this.#slots.at(slot);
      let value: unknown;
      if (op === FIELD_WHOLE) value = readValue(r, type);
      else if (op === FIELD_PARTS) value = readParts(r, type, entity.values[slot]);
      this.#store(entity, slot, value);
    }
  }

  #store(entity: Entity, slot: number, value: unknown): void {
    if (value === entity.values[slot] && value !== 0) return; // 0 and -0 hash differently
    if (!this.#fresh.has(entity)) this.#delta.touch(entity, slot);
    entity.values[slot] = value;
  }

  /** Steps every transform, and finds who came and went. */
  #advance(): void {
    const held = this.#held;
    const sync = this.#playhead.newest;
    for (const entity of this.#fresh) {
      if (entity.enteredAt !== sync || !entity.routes) malformed("bad entity");
      this.#delta.added.push(entity);
    }
    let kept = 0;
    for (let i = 0; i < held.length; i++) {
      const entity = held[i];
      const { track, values } = entity;
      if (entity.routes) held[kept++] = entity;
      else this.#delta.removed.push(entity);
      if (!track) continue;
      if (entity.routes && entity.enteredAt !== sync) track.advance();
      const teleports = values[wire.SLOT_TELEPORTS] as number | undefined;
      entity.samples?.record(track, values[wire.SLOT_SCALE] as Vec3 | undefined, teleports ?? 0);
    }
    held.length = kept;
  }
}
