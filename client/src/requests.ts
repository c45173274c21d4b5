import type { Entity } from "./entity.ts";
import { invalid, UmpireError } from "./errors.ts";
import { type Message, OP_CALL, OP_DESTROY, OP_WRITE } from "./protocol.ts";
import { Delta } from "./replica.ts";
import type { Session } from "./session.ts";
import { decode, encode } from "./values.ts";
import { Writer } from "./writer.ts";

interface Call {
  rpc: Message;
  resolve(reply: unknown): void;
  reject(error: UmpireError): void;
}

/** The writes, calls and destroys that the game asks for, until the server answers them. */
export class Requests {
  readonly #session: Session;
  readonly #calls = new Map<number, Call>();
  /** Entities that show a write of ours. */
  readonly #written = new Set<Entity>();
  #lastCall = 0;
  #lastWrite = 0;

  constructor(session: Session) {
    this.#session = session;
  }

  write(entity: Entity, name: string, value: unknown): boolean {
    const session = this.#session;
    const slot = session.slots.index(name);
    const { type, writable } = session.slots.at(slot);
    if (!writable) invalid(`"${name}" is not writable by clients: declare it so on the server, or call an RPC`);
    const bytes = encode(type, value, name, session.welcome.limits);
    const op = new Writer().byte(OP_WRITE).entity(entity.id).uint(slot).bytes(bytes).take();
    if (!session.stepper.act(op, name)) return false;

    const delta = new Delta();
    delta.touch(entity, slot);
    // Decoding gives a copy, rounded as the server will hold it.
    entity.writes ??= new Map();
    entity.writes.set(slot, { value: decode(bytes, type), number: ++this.#lastWrite });
    this.#written.add(entity);
    session.reportChanges(delta);
    return true;
  }

  /** Stops showing the connection's first `count` writes. */
  decided(count: number, delta: Delta): void {
    for (const entity of this.#written) {
      for (const [slot, { number }] of entity.writes ?? []) {
        if (number > count) continue;
        delta.touch(entity, slot);
        entity.writes?.delete(slot);
      }
      if (!entity.writes?.size) this.#written.delete(entity);
    }
  }

  /** Forgets the last connection's writes. */
  restart(delta: Delta): void {
    this.decided(this.#lastWrite, delta);
    this.#lastWrite = 0;
  }

  send(entity: number, name: string, args: unknown, id = 0): boolean {
    const { rpcs, welcome, stepper } = this.#session;
    const index = rpcs.index(name);
    const bytes = encode(rpcs.at(index).args, args, name, welcome.limits);
    return stepper.act(new Writer().byte(OP_CALL).entity(entity).uint(index).uint(id).bytes(bytes).take(), name);
  }

  call(entity: number, name: string, args: unknown): Promise<unknown> {
    const { rpcs } = this.#session;
    const id = this.#lastCall + 1;
    if (!this.send(entity, name, args, id)) {
      return Promise.reject(new UmpireError("lost", `"${name}" was not sent: the room is not connected`));
    }
    this.#lastCall = id;
    const rpc = rpcs.at(rpcs.index(name));
    return new Promise((resolve, reject) => this.#calls.set(id, { rpc, resolve, reject }));
  }

  destroy(entity: number): boolean {
    return this.#session.stepper.act(new Writer().byte(OP_DESTROY).entity(entity).take(), "destroy");
  }

  reply(id: number, result: Uint8Array): void {
    const call = this.#calls.get(id);
    call?.resolve(call.rpc.reply && decode(result, call.rpc.reply));
    this.#calls.delete(id);
  }

  fail(id: number, error: UmpireError): void {
    this.#calls.get(id)?.reject(error);
    this.#calls.delete(id);
  }

  /** Fails every call that has no answer. None is sent again, so none runs twice. */
  abandon(cause: UmpireError): void {
    for (const [id, { rpc }] of this.#calls) {
      const message = `"${rpc.name}" got no answer, and may or may not have run: ${cause.message}`;
      this.fail(id, new UmpireError(cause.code, message, { cause }));
    }
  }
}
