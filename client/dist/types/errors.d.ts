/** The errors that close codes from 4000 stand for, in order. */
declare const closeErrors: readonly ["protocol", "incompatible", "unauthorized", "not-found", "full", "locked", "kicked", "banned", "limit", "too-slow", "room-closed", "room-failed", "shutdown", "unavailable", "replaced", "expired", "refused", "timeout", "redirected", "moved"];
/** What went wrong. A failed call or a refused join may also carry a code of the game's own. */
export type ErrorCode = (typeof closeErrors)[number] | "left" | "lost" | "closed" | "unreachable" | "invalid" | "steps" | (string & {});
/** Every failure that the SDK reports. The code is for programs, the message for people. */
export declare class UmpireError extends Error {
    readonly name = "UmpireError";
    readonly code: ErrorCode;
    /** Whether the game or an operator wrote the message for the player. Any other is for developers. */
    readonly forPlayer: boolean;
    constructor(code: ErrorCode, message: string, options?: {
        cause?: unknown;
        forPlayer?: boolean;
    });
}
export declare function closeError(code: number, reason: string): UmpireError;
/** Refuses a message from the server. */
export declare function malformed(why: string): never;
/** Refuses what the game asked for. */
export declare function invalid(why: string): never;
/** Gives an error from elsewhere a code. */
export declare function wrap(cause: unknown, code: ErrorCode, what: string): UmpireError;
export {};
