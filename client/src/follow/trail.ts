import type { JoinOptions } from "../options.ts";
import type { Move } from "../protocol.ts";
import { withStorage } from "../storage.ts";

interface Saved {
  /** The move that led to the present room, unless that is the first. */
  taken?: Move | undefined;
  offered?: Move | undefined;
  /** The ids and invites that lead into this journey. A page that names another room begins a new one. */
  names: (string | undefined)[];
  guest: boolean;
}

/** How many names a trail keeps, besides those of its start. */
const MAX_NAMES = 16;
const START_NAMES = 3;

/** Carries the moves that lead to a player's seat over a page refresh, in sessionStorage. */
export class Trail {
  readonly #key: string | undefined;
  #saved: Saved;

  constructor(types: string[], { room, invite, token, resume }: JoinOptions) {
    const name = room ?? invite;
    this.#key = resume === false ? undefined : `umpire-trail ${types}`;
    const found: Saved | undefined = withStorage((storage) => JSON.parse(storage.getItem(this.#key ?? "") ?? ""));
    const same = found && (name === undefined || found.names.includes(name)) && !(found.guest && token);
    this.#saved = same ? found : { names: [name], guest: !token };
  }

  /** The moves to try, newest first. Until a move is over, the seat may be on either side of it. */
  get moves(): Move[] {
    return [this.#saved.offered, this.#saved.taken].filter((move) => !!move) as Move[];
  }

  offer(offered: Move | undefined): void {
    this.#save({ offered });
  }

  arrive({ id, invite }: { id: string; invite: string | undefined }, taken: Move | undefined): void {
    const names = [...this.#saved.names, id, invite];
    names.splice(START_NAMES, names.length - START_NAMES - MAX_NAMES);
    this.#save({ taken, offered: undefined, names });
  }

  /** Notes that the player has no seat. */
  end(): void {
    this.#save({ taken: undefined, offered: undefined });
  }

  #save(changes: Partial<Saved>): void {
    const key = this.#key;
    this.#saved = { ...this.#saved, ...changes };
    if (key) withStorage((storage) => storage.setItem(key, JSON.stringify(this.#saved)));
  }
}
