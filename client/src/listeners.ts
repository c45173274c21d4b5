/** Ends a subscription. */
export type Unsubscribe = () => void;

/** Runs a game's callback. What it throws is logged and stops nothing. */
export function guarded<A extends unknown[]>(callback: (...args: A) => void, ...args: A): void {
  try {
    callback(...args);
  } catch (error) {
    (globalThis.reportError ?? console.error)(error);
  }
}

/** Callbacks in the order they were added. One added during an emit waits for the next. */
export class Listeners<A extends unknown[]> {
  #all: { callback: (...args: A) => void; live: boolean }[] = [];

  add(callback: (...args: A) => void): Unsubscribe {
    const entry = { callback, live: true };
    this.#all = [...this.#all, entry];
    return () => {
      entry.live = false;
      this.#all = this.#all.filter((other) => other.live);
    };
  }

  emit(...args: A): void {
    for (const entry of this.#all) if (entry.live) guarded(entry.callback, ...args);
  }
}
