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

/** How many emits wait for a first listener. */
const MAX_KEPT = 1000;

/** Listeners whose first is also told what it missed, since a game can listen only once it has joined. */
export class Mailbox<A extends unknown[]> extends Listeners<A> {
  #kept: A[] | undefined = [];

  /** One that only peeks does not count as the first. */
  override add(callback: (...args: A) => void, peeks?: boolean): Unsubscribe {
    const kept = this.#kept ?? [];
    const unsubscribe = super.add(callback);
    if (!peeks) this.#kept = undefined;
    for (const args of kept) guarded(callback, ...args);
    return unsubscribe;
  }

  /** Emits, or keeps for the first listener. Past the limit the oldest makes way, unless `spare` is set. */
  post(args: A, spare?: boolean): void {
    if (this.#kept && this.#kept.push(args) > MAX_KEPT && !spare) this.#kept.shift();
    this.emit(...args);
  }
}
