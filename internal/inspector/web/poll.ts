import { byId, write } from "./dom.ts";
import { sentence } from "./format.ts";

const RETRY_MS = 1000;
const problems = new Map<string, string>();

function note(part: string, problem?: string): void {
  if (problem) problems.set(part, problem);
  else problems.delete(part);
  const [first = ""] = problems.values();
  write(byId("problem"), sentence(first));
  byId("problem").hidden = !first;
  byId(part).classList.toggle("stale", !!problem);
}

/**
 * Refreshes a part of the page for ever, except while the tab is hidden, and says what keeps it from that.
 * The function that it returns brings the next refresh forward.
 */
export function poll(part: string, gapMs: number, refresh: () => Promise<void>): () => void {
  let hurry = () => {};
  async function run(): Promise<never> {
    for (;;) {
      const started = performance.now();
      const hurried = new Promise<void>((resolve) => {
        hurry = resolve;
      });
      try {
        if (!document.hidden) await refresh();
        note(part);
      } catch (error) {
        note(part, (error as Error).message);
      }
      // A large room or a slow link gets as much rest as it took.
      const rest = problems.has(part) ? RETRY_MS : Math.max(gapMs, Math.min(performance.now() - started, 1000));
      await Promise.race([hurried, new Promise((resolve) => setTimeout(resolve, rest))]);
    }
  }
  run();
  return () => hurry();
}
