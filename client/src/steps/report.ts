import { UmpireError } from "../index.ts";
import { guarded } from "../listeners.ts";

/** Returns an error of the steps' module. */
export const stepsError = (message: string, cause?: unknown): UmpireError =>
  new UmpireError("steps", message, { cause });

/** Shows an error as an uncaught one, which stops nothing. */
export function report(error: unknown): void {
  guarded(() => {
    throw error;
  });
}
