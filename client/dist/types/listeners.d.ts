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
