/** Ends a subscription. */
export type Unsubscribe = () => void;
/** Runs a game's callback. What it throws is logged and stops nothing. */
export declare function guarded<A extends unknown[]>(callback: (...args: A) => void, ...args: A): void;
/** Callbacks in the order they were added. One added during an emit waits for the next. */
export declare class Listeners<A extends unknown[]> {
    #private;
    add(callback: (...args: A) => void): Unsubscribe;
    emit(...args: A): void;
}
/** Listeners whose first is also told what it missed, since a game can listen only once it has joined. */
export declare class Mailbox<A extends unknown[]> extends Listeners<A> {
    #private;
    /** One that only peeks does not count as the first. */
    add(callback: (...args: A) => void, peeks?: boolean): Unsubscribe;
    /** Emits, or keeps for the first listener. Past the limit the oldest makes way, unless `spare` is set. */
    post(args: A, spare?: boolean): void;
}
