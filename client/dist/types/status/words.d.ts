/** Everything that a player may be told, in English. */
export declare const english: {
    joining: string;
    stalled: string;
    reconnecting: string;
    drain: string;
    loading: string;
    unplayable: string;
    restarting: string;
    updating: string;
    incompatible: string;
    restarted: string;
    back: string;
    another: string;
    anotherPrivate: string;
    retry: string;
    reload: string;
    /** For an error whose code has no words. */
    failed: string;
    /** By an error's code. */
    errors: {
        unreachable: string;
        unavailable: string;
        timeout: string;
        unauthorized: string;
        "not-found": string;
        full: string;
        locked: string;
        refused: string;
        shutdown: string;
        lost: string;
        expired: string;
        replaced: string;
        kicked: string;
        banned: string;
        limit: string;
        "too-slow": string;
        "room-closed": string;
        "room-failed": string;
        moved: string;
        left: string;
        cooldown: string;
        "rate-limit": string;
        busy: string;
        cost: string;
        gone: string;
        stale: string;
        spectator: string;
        "not-owner": string;
        "no-handler": string;
        "weapon-off": string;
        range: string;
    };
};
/** Words to use in place of the English ones. A code of the game's own may be among the `errors`. */
export type Words = Partial<Omit<typeof english, "errors">> & {
    errors?: Partial<typeof english.errors> & Record<string, string>;
};
/**
 * Turns an error from a join, a room or a call into words for a player. Text that the game wrote for the player is
 * kept, and text for developers never shows. Put the result in a page as text, not as HTML.
 */
export declare function explain(error: unknown, words?: Words): string;
