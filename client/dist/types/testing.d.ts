import type { Step } from "./model.js";
/** Where a TypeScript step first parts from the Go one. */
export interface Difference {
    /** Counted from 0. */
    step: number;
    /** A path into the state, such as "velocity.y". */
    field: string;
    go: unknown;
    typescript: unknown;
    /** What both were given. */
    before: unknown;
    input: unknown;
}
/**
 * Replays the JSON from Go's `gametest.Record`, and returns the first difference, if there is one.
 * Each step starts from Go's state. Numbers may differ by `tolerance`.
 */
export declare function firstDifference<State, Input>(recording: string, step: Step<State, Input>, tolerance?: number): Difference | undefined;
