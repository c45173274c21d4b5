import type { Copy } from "./copy.ts";
import type { Playhead } from "./interpolation.ts";

/** One thing that happened to an entity, which the game has yet to be told. */
export interface News {
  copy: Copy;
  /** The server time of the sync that brought it. */
  time: number;
  /** Runs the game's callbacks. */
  tell(): void;
  /** Changes what the game can read. All that is told together is shown before any of it is told. */
  show?(): void;
  /** Set for a change of a value, with what that becomes. */
  slot?: number;
  next?: unknown;
  /** Set for an entity's coming into view. */
  enters?: boolean;
  /** Set if it waits though its entity is not drawn. */
  late?: unknown;
  /** Set once it need not wait to be drawn. */
  urgent?: boolean;
}

/** Seconds by which two reckonings of one sync's time may differ. */
const ROUNDING = 1e-9;

/** Tells the game of things that happened together. */
export function tellAll(batch: News[]): void {
  for (const news of batch) news.show?.();
  for (const news of batch) news.tell();
}

/** Holds news until its moment is drawn. The playhead is never far behind the newest sync, which bounds the wait. */
export class Agenda {
  /** In the order in which it was sent. */
  waiting: News[] = [];
  /** The server time of what is being told. */
  time = 0;
  readonly #playhead: Playhead;
  readonly #pins: boolean;
  #telling = false;

  /** With `pins`, an entity whose news is told before it is drawn is, for those callbacks, where that happened. */
  constructor(playhead: Playhead, pins: boolean) {
    this.#playhead = playhead;
    this.#pins = pins;
  }

  /** Tells all that waits. */
  flush(): void {
    this.hurry(() => true);
  }

  /** Lets the chosen news go now, and before it all that waits of the same entities, so that each keeps its order. */
  hurry(chosen: (news: News) => unknown): void {
    const ids = new Set<number>();
    for (const news of [...this.waiting].reverse()) {
      if (chosen(news)) ids.add(news.copy.id);
      news.urgent ||= ids.has(news.copy.id);
    }
    this.release();
  }

  /** Tells what is urgent or has been drawn, a sync at a time. What has been drawn is told with the playhead on it. */
  release(): void {
    if (this.#telling) return; // A callback has asked, and the loop below will get to it.
    const playhead = this.#playhead;
    const drawn = (news: News) => news.time < playhead.time + ROUNDING;
    const due = (news: News) => news.urgent || drawn(news);
    this.#telling = true;
    for (let first = this.waiting.find(due); first; first = this.waiting.find(due)) {
      const { time } = first;
      const { sought } = playhead;
      const rewinds = drawn(first);
      const together = (news: News) => news.time === time && due(news);
      const batch = this.waiting.filter(together);
      this.waiting = this.waiting.filter((news) => !together(news));
      this.time = time;
      if (rewinds) playhead.seek(time);
      else if (this.#pins) for (const { copy } of batch) copy.pin(playhead.syncAt(time));
      tellAll(batch);
      if (rewinds) playhead.seek(sought);
      else for (const { copy } of batch) copy.pin(undefined);
    }
    this.#telling = false;
  }
}
