/** The errors that close codes from 4000 stand for, in order. */
const closeErrors = [
  "protocol",
  "incompatible",
  "unauthorized",
  "not-found",
  "full",
  "locked",
  "kicked",
  "banned",
  "limit",
  "too-slow",
  "room-closed",
  "room-failed",
  "shutdown",
  "unavailable",
  "replaced",
  "expired",
  "refused",
  "timeout",
  "redirected",
  "moved",
] as const;

/** What went wrong. A failed call or a refused join may also carry a code of the game's own. */
export type ErrorCode =
  (typeof closeErrors)[number] | "left" | "lost" | "closed" | "unreachable" | "invalid" | "steps" | (string & {});

/** Every failure that the SDK reports. The code is for programs, the message for people. */
export class UmpireError extends Error {
  override readonly name = "UmpireError";
  readonly code: ErrorCode;
  /** Whether the game or an operator wrote the message for the player. Any other is for developers. */
  readonly forPlayer: boolean;

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown; forPlayer?: boolean }) {
    super(message, options);
    this.code = code;
    this.forPlayer = !!options?.forPlayer;
  }
}

const standardCloses: Record<number, ErrorCode> = {
  1000: "left",
  1001: "lost",
  1002: "lost", // A frame that a proxy cut short.
  1003: "protocol",
  1005: "lost",
  1006: "lost",
  1009: "limit",
  1011: "lost",
  1012: "lost",
  1013: "lost",
  1014: "lost",
};

export function closeError(code: number, reason: string): UmpireError {
  const name = standardCloses[code] ?? closeErrors[code - 4000] ?? "closed";
  return new UmpireError(name, reason || `the connection closed with code ${code} (${name})`);
}

/** Refuses a message from the server. */
export function malformed(why: string): never {
  throw new UmpireError("protocol", `the server sent a malformed message: ${why}`);
}

/** Refuses what the game asked for. */
export function invalid(why: string): never {
  throw new UmpireError("invalid", why);
}

/** Gives an error from elsewhere a code. */
export function wrap(cause: unknown, code: ErrorCode, what: string): UmpireError {
  if (cause instanceof UmpireError) return cause;
  return new UmpireError(code, `${what}: ${cause instanceof Error ? cause.message : cause}`, { cause });
}
