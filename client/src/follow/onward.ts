import type { Room } from "../room.ts";

/** Where a followed room keeps its `Onward`. The status overlay, which is another bundle, looks there. */
export const ONWARD = Symbol.for("umpire.onward");

/** What is known of the way out of a room. */
export interface Onward {
  /** Settles when the move that is under way has led to a room, or has failed. */
  next?: Promise<Room> | undefined;
  /** Is told of each move as it begins. */
  watcher?: (next: Promise<Room>) => void;
}
