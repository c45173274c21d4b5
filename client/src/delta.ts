import type { Control, Correction } from "./control.ts";
import type { Copy } from "./copy.ts";

/** Something that happened to an entity, besides a change of its values. */
export type Report =
  | { kind: "control"; copy: Copy; control: Control | undefined }
  | { kind: "correction"; copy: Copy; correction: Correction }
  | { kind: "event"; copy: Copy; name: string; args: unknown };

/** What has changed since the game was last told. Each part of the session adds to it while a sync is applied. */
export class Delta {
  added: Copy[] = [];
  removed: Copy[] = [];
  /** For entities that the game knows, the slots that may have changed. */
  readonly touched = new Map<Copy, Set<number>>();
  /** In the order in which they were sent. */
  reports: Report[] = [];
  /** Whether the sync had a checksum that the state does not match. */
  mismatch = false;
  /** Whether it is an early sync, which is shown at once and advances no transform. */
  early = false;

  /** Notes a slot that changes. */
  touch(copy: Copy, slot: number): void {
    this.touched.set(copy, (this.touched.get(copy) ?? new Set<number>()).add(slot));
  }
}
