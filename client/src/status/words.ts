/** Everything that a player may be told, in English. */
export const english = {
  // While the game goes on.
  joining: "Joining…",
  stalled: "Connection problem. Waiting for the server…",
  reconnecting: "Connection lost. Reconnecting…",
  drain: "The server will restart soon.",
  loading: "Loading the game. You can move once it is in…",
  unplayable: "Part of the game cannot run. Reload the page, or try another browser.",

  // Around a deploy.
  restarting: "The server is restarting. You can play again when it is back.",
  updating: "The game has been updated. Reloading…",
  incompatible: "This page is out of date, and reloading did not help. Try again in a few minutes.",
  restarted: "The server has restarted, and your room has gone.",

  // The buttons.
  back: "Back to the room",
  another: "New game",
  anotherPrivate: "New private room",
  retry: "Try again",
  reload: "Reload",

  /** For an error whose code has no words. */
  failed: "Something went wrong.",
  /** By an error's code. */
  errors: {
    // Why a join failed, or a room ended.
    unreachable: "Cannot reach the server. Check your connection.",
    unavailable: "The server is busy. Try again in a moment.",
    timeout: "The server took too long to answer.",
    unauthorized: "You could not be signed in.",
    "not-found": "That room was not found. It may have ended.",
    full: "That room is full.",
    locked: "That room is not taking new players.",
    refused: "You cannot join this room.",
    shutdown: "The server is restarting. Try again in a few minutes.",
    lost: "The connection was lost.",
    expired: "Your place is no longer kept. You were away too long.",
    replaced: "You are playing in another tab.",
    kicked: "You were removed from the room.",
    banned: "You are banned.",
    limit: "The server got too much from your connection.",
    "too-slow": "Your connection could not keep up with the game.",
    "room-closed": "The room has closed.",
    "room-failed": "The room had a fault and had to close.",
    moved: "You have moved to another room.",
    left: "You left the room.",

    // Why a call was refused.
    cooldown: "Not so fast. Try again in a moment.",
    "rate-limit": "Not so fast. Try again in a moment.",
    busy: "Too much is going on. Try again in a moment.",
    cost: "You do not have enough for that.",
    gone: "That is no longer there.",
    stale: "That came too late.",
    spectator: "Spectators cannot do that.",
    "not-owner": "That is not yours.",
    "no-handler": "You cannot do that now.",
    "weapon-off": "You cannot do that now.",
    range: "You cannot do that.",
  },
};

/** Words to use in place of the English ones. A code of the game's own may be among the `errors`. */
export type Words = Partial<Omit<typeof english, "errors">> & {
  errors?: Partial<typeof english.errors> & Record<string, string>;
};

/** What is read of an error. It may be anything that was thrown. */
interface Thrown {
  code?: unknown;
  message?: string;
  forPlayer?: boolean;
}

function lookUp({ errors = {} }: Words, code: unknown): string | undefined {
  return typeof code === "string" && Object.hasOwn(errors, code) ? errors[code] : undefined;
}

/** The endings whose code says what happened, where the game only adds why. */
const IMPOSED = ["kicked", "banned", "room-closed"];

/** Reports whether a reason opens with the words of its headline. */
function repeats(reason: string, headline: string): boolean {
  const opening = headline.replace(/\p{P}+$/u, "").toLowerCase();
  return !!opening && reason.toLowerCase().startsWith(opening);
}

/** Returns what happened, and the game's own reason for it if that is not all there is to say. @internal */
export function describe(error: unknown, words: Words = {}): [message: string, reason?: string] {
  const { code, message = "", forPlayer } = (error ?? {}) as Thrown;
  const ours = lookUp(words, code) ?? lookUp(english, code) ?? words.failed ?? english.failed;
  if (!forPlayer || !message) return [ours];
  if (IMPOSED.includes(code as string)) return repeats(message, ours) ? [message] : [ours, message];
  // A translation of the game's own code comes before the game's text.
  return [lookUp(english, code) ? message : (lookUp(words, code) ?? message)];
}

/**
 * Turns an error from a join, a room or a call into words for a player. Text that the game wrote for the player is
 * kept, and text for developers never shows. Put the result in a page as text, not as HTML.
 */
export function explain(error: unknown, words?: Words): string {
  return describe(error, words).join(" ");
}
