import type { JoinOptions } from "../options.ts";

/** The room that the player chose with a button, in place of the one in the page's options. With neither key, any. */
export type Destination = Pick<JoinOptions, "room" | "invite">;

/** It is kept in the page's history entry, which outlasts a reload even where storage is blocked. */
const KEY = "umpireDestination";

/** Has the next join, in this page or after its reload, go somewhere. With undefined it goes where its options say. */
export function setDestination(destination: Destination | undefined): void {
  if (destination || history.state?.[KEY]) history.replaceState({ ...history.state, [KEY]: destination }, "");
}

/** Returns the options of a join, with any destination in them. */
export function withDestination<O extends Destination>(options: O): O {
  const destination: Destination | undefined = history.state?.[KEY];
  return destination ? { ...options, room: destination.room, invite: destination.invite } : options;
}
