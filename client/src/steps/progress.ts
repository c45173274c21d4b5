/**
 * Where a room whose type has steps keeps its `Progress`: on the room's own entity, which is the one object that both
 * a plugin and the status overlay can reach. The overlay is another bundle.
 */
export const PROGRESS = Symbol.for("umpire.steps");

/** How far a page is with its steps' module. It fires "change". */
export class Progress extends EventTarget {
  /** It is "unplayable" when the steps will never run in this page. */
  state: "loading" | "ready" | "unplayable" = "loading";

  enter(state: Progress["state"]): void {
    this.state = state;
    this.dispatchEvent(new Event("change"));
  }
}
