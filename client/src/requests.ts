import type { Contract } from "./contract.ts";
import type { Copy } from "./copy.ts";
import { Delta } from "./delta.ts";
import { invalid, UmpireError } from "./errors.ts";
import { Listeners } from "./listeners.ts";
import { type Message, OP_CALL, OP_DESTROY, OP_WRITE } from "./protocol.ts";
import type { Stepper } from "./stepper.ts";
import { decode, encode } from "./values.ts";
import { Writer } from "./writer.ts";

interface Call {
  rpc: Message;
  op: Uint8Array;
  resolve(reply: unknown): void;
  reject(error: UmpireError): void;
}

/** The writes, calls and destroys that the game asks for, until the server answers them. */
export class Requests {
  /** Fires when a write starts to show. */
  readonly onWrite = new Listeners<[Delta]>();
  readonly #contract: Contract;
  readonly #stepper: Stepper;
  readonly #calls = new Map<number, Call>();
  /** Entities that show a write of ours. */
  readonly #written = new Set<Copy>();
  /** The id that the next call will have. */
  nextCall = 1;
  #lastWrite = 0;

  constructor(contract: Contract, stepper: Stepper) {
    this.#contract = contract;
    this.#stepper = stepper;
  }

  write(copy: Copy, name: string, value: unknown): boolean {
    const { slots, limits } = this.#contract;
    const slot = slots.index(name);
    const { type, writable } = slots.at(slot);
    if (!writable) invalid(`"${name}" is not writable by clients: declare it so on the server, or call an RPC`);
    const bytes = encode(type, value, name, limits);
    const op = new Writer().byte(OP_WRITE).entity(copy.id).uint(slot).bytes(bytes).take();
    const sent = this.#stepper.act(op, name);
    if (!sent) return false;

    const delta = new Delta();
    delta.touch(copy, slot);
    // The value is decoded, so that it is the SDK's own and is rounded as the server will hold it.
    copy.writes ??= new Map();
    copy.writes.set(slot, { value: decode(bytes, type), number: ++this.#lastWrite });
    this.#written.add(copy);
    this.onWrite.emit(delta);
    return true;
  }

  /** Stops showing the connection's first `count` writes. */
  decided(count: number, delta: Delta): void {
    for (const copy of this.#written) {
      for (const [slot, { number }] of copy.writes ?? []) {
        if (number > count) continue;
        delta.touch(copy, slot);
        copy.writes?.delete(slot);
      }
      if (!copy.writes?.size) this.#written.delete(copy);
    }
  }

  /** Forgets the last connection's writes. */
  restart(delta: Delta): void {
    this.decided(this.#lastWrite, delta);
    this.#lastWrite = 0;
  }

  #callOp(entity: number, name: string, args: unknown, id: number): Uint8Array {
    const { rpcs, limits } = this.#contract;
    const index = rpcs.index(name);
    const bytes = encode(rpcs.at(index).args, args, name, limits);
    return new Writer().byte(OP_CALL).entity(entity).uint(index).uint(id).bytes(bytes).take();
  }

  send(entity: number, name: string, args: unknown): boolean {
    return this.#stepper.act(this.#callOp(entity, name, args, 0), name);
  }

  call(entity: number, name: string, args: unknown): Promise<unknown> {
    const { rpcs } = this.#contract;
    const op = this.#callOp(entity, name, args, this.nextCall);
    const sent = this.#stepper.act(op, name);
    if (!sent) {
      const [code, why] = this.#stepper.uplink ? ["busy", "link is backed up"] : ["lost", "room is not connected"];
      return Promise.reject(new UmpireError(code, `"${name}" was not sent: the ${why}`));
    }
    const rpc = rpcs.at(rpcs.index(name));
    return new Promise((resolve, reject) => this.#calls.set(this.nextCall++, { rpc, op, resolve, reject }));
  }

  /** Sends the calls that have no answer again, on a new connection. The server skips those that have run. */
  repeat(): void {
    for (const { op, rpc } of this.#calls.values()) this.#stepper.act(op, rpc.name);
  }

  destroy(entity: number): boolean {
    return this.#stepper.act(new Writer().byte(OP_DESTROY).entity(entity).take(), "destroy");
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

  /** Fails every call that has no answer, once the seat has gone. */
  abandon(cause: UmpireError): void {
    for (const [id, { rpc }] of this.#calls) {
      const message = `"${rpc.name}" got no answer, and may or may not have run: ${cause.message}`;
      this.fail(id, new UmpireError(cause.code, message, { cause }));
    }
  }
}
