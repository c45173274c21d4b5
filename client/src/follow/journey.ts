import type { UmpireError } from "../errors.ts";
import { guarded } from "../listeners.ts";
import type { JoinOptions } from "../options.ts";
import type { Move } from "../protocol.ts";
import type { Room } from "../room.ts";
import { ONWARD, type Onward } from "./onward.ts";
import { Trail } from "./trail.ts";

/** A server waits 10 s for a move's players and 15 s for their saves, so a second link that is lost is tried for this long. */
const MOVE_MS = 30_000;
const RETRY_MS = 1000;
/** How long the old room has to send its last sync and close, once the new one is joined. */
const LINGER_MS = 2000;
/** Why a seat that the player was said to have is none for this page. */
const NO_SEAT = ["not-found", "incompatible"];
/** Why a player must not be taken to some other room in place of the one that refused. */
const FINAL = ["kicked", "banned", "left"];

/** @internal */
export type Joins = Record<string, (options: JoinOptions) => Promise<Room>>;

/** A room that has been joined, and the way out of it. */
interface Stay {
  room: Room;
  /** That led there. */
  move: Move | undefined;
  /** One that came before the game had the room. */
  early?: Move;
  onOffer?: (move: Move) => void;
}

/** Says that a server refused a join, and offered another seat. */
class Offered {
  readonly move: Move;

  constructor(move: Move) {
    this.move = move;
  }
}

const codeOf = (error: unknown) => (error as UmpireError | undefined)?.code ?? "";

/** One player's way through rooms. @internal */
export class Journey {
  readonly #joins: Joins;
  readonly #enter: (room: Room) => void;
  readonly #options: JoinOptions;
  readonly #trail: Trail;

  constructor(joins: Joins, enter: (room: Room) => void, options: JoinOptions) {
    this.#joins = joins;
    this.#enter = enter;
    this.#options = options;
    this.#trail = new Trail(Object.keys(joins), options);
  }

  /** Joins the room that the player has a seat in, or else the first. */
  async begin(): Promise<Room> {
    for (const move of this.#trail.moves) {
      try {
        return this.#settle(await this.#take(move, this.#options.signal));
      } catch (error) {
        if (codeOf(error) !== "left" && FINAL.includes(codeOf(error))) this.#trail.end();
        if (FINAL.includes(codeOf(error))) throw error;
      }
    }
    return this.#settle(await this.#restart(this.#options));
  }

  /** Starts, unless the player has a seat from another tab or device, which starting might end. */
  async #restart(options: JoinOptions): Promise<Stay> {
    const { create, resume, token, signal } = options;
    const fresh = create || options.private || resume === false;
    try {
      return await this.#start(options, fresh ? [] : Object.keys(this.#joins).slice(1));
    } catch (error) {
      if (!(error instanceof Offered)) throw error;
      // The token is needed again only if the ticket could not carry the player's claims.
      return this.#take(error.move, signal, token).catch((refusal) => {
        if (!NO_SEAT.includes(codeOf(refusal))) throw refusal;
        return this.#start(options, []);
      });
    }
  }

  /** Joins a room of the first type, or is offered a seat of a later one. An id or an invite may be of any. */
  async #start(options: JoinOptions, later: string[]): Promise<Stay> {
    const types = Object.keys(this.#joins);
    let failure: unknown;
    for (const type of options.room || options.invite ? types : types.slice(0, 1)) {
      // The core passes the list on as it is. With the join's own type in it, no new seat is taken.
      const listed = later.filter((other) => other !== type).concat(options.rejoin ? type : []);
      const rejoin = listed.length ? (listed as never) : undefined;
      try {
        return await this.#join(type, { ...options, rejoin });
      } catch (error) {
        if (codeOf(error) !== "not-found") throw error;
        failure ??= error;
      }
    }
    throw failure;
  }

  /** Takes the seat of a move, or takes it back, or else the one that its refusal offers. The server knows who the player is. */
  async #take(move: Move, signal: AbortSignal | undefined, token?: JoinOptions["token"]): Promise<Stay> {
    const { resume, reload, immediate, socket, now, guestStorage } = this.#options;
    const options = { resume, reload, immediate, socket, now, guestStorage, signal, token };
    try {
      return await this.#join(move.type, { ...options, room: move.room, move });
    } catch (error) {
      if (!(error instanceof Offered)) throw error;
      this.#trail.offer(error.move);
      return this.#take(error.move, signal);
    }
  }

  async #join(type: string, options: JoinOptions): Promise<Stay> {
    const stay = { move: options.move } as Stay;
    const onOffer = (move: Move) => {
      if (stay.onOffer) stay.onOffer(move);
      else stay.early = move;
    };
    try {
      stay.room = await this.#joins[type]({ ...options, type, onOffer });
    } catch (error) {
      const { early } = stay;
      const followed = early && Object.hasOwn(this.#joins, early.type) && !FINAL.includes(codeOf(error));
      throw followed ? new Offered(early) : error;
    }
    return stay;
  }

  /** Gives a room to the game, and follows the moves out of it. */
  #settle(stay: Stay): Room {
    const { room } = stay;
    const onward: Onward = {};
    let ticket: string | undefined;
    let overtaken = new AbortController();
    Object.defineProperty(room, ONWARD, { value: onward });
    this.#trail.arrive(room, stay.move);
    room.onStatus((status, error) => {
      // A page that is out of date goes on once it has reloaded.
      const goesOn = (onward.next && codeOf(error) !== "left") || codeOf(error) === "incompatible";
      if (status === "closed" && !goesOn) this.#trail.end();
    });
    stay.onOffer = (move) => {
      if (move.ticket === ticket) return; // It comes again after each resume.
      if (!Object.hasOwn(this.#joins, move.type)) {
        console.error(`umpire: cannot follow a move to a room of the type "${move.type}": give follow a join for it`);
        return;
      }
      ticket = move.ticket;
      this.#trail.offer(move);
      overtaken.abort(); // A room offers another move only once the last is over.
      overtaken = new AbortController();
      const next = this.#cross(room, move, overtaken).then((there) => this.#settle(there));
      next.catch((error) => {
        if (onward.next !== next) return;
        onward.next = ticket = undefined;
        if (room.status === "closed") this.#trail.end();
        else this.#trail.offer(undefined);
        if (codeOf(error) !== "left") console.error(error);
      });
      onward.next = next;
      onward.watcher?.(next);
    };
    if (stay.early) stay.onOffer(stay.early);
    guarded(this.#enter, room);
    return room;
  }

  /** Joins the next room while the game plays on in the old one, and resolves once that has closed. */
  async #cross(old: Room, move: Move, left: AbortController): Promise<Stay> {
    const unsubscribe = old.onStatus((_, error) => codeOf(error) === "left" && left.abort());
    try {
      const stay = await this.#persist(move, left.signal);
      await closing(old, LINGER_MS);
      if (left.signal.aborted) {
        stay.room.leave();
        throw old.error;
      }
      unsubscribe();
      old.leave();
      return stay;
    } catch (error) {
      if (codeOf(old.error) !== "moved" || left.signal.aborted || FINAL.includes(codeOf(error))) throw error;
      console.error(error); // The old seat has made way for a new one that then failed.
      return this.#restart({ ...this.#options, signal: undefined });
    } finally {
      unsubscribe();
    }
  }

  async #persist(move: Move, signal: AbortSignal): Promise<Stay> {
    const now = this.#options.now ?? (() => performance.now());
    for (const giveUp = now() + MOVE_MS; ; ) {
      try {
        return await this.#take(move, signal);
      } catch (error) {
        if (!["unreachable", "lost"].includes(codeOf(error)) || now() > giveUp) throw error;
        await new Promise((retry) => setTimeout(retry, RETRY_MS));
      }
    }
  }
}

/** Resolves when a room has closed, or after a time. */
function closing(room: Room, ms: number): Promise<void> | undefined {
  if (room.status === "closed") return undefined;
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms);
    room.onStatus((status) => {
      if (status !== "closed") return;
      clearTimeout(timer);
      resolve();
    });
  });
}
