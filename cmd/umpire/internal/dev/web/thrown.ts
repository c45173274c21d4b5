// Hears what a page throws and does not catch.

/** As pageError in page_errors.go. */
export interface Thrown {
  message: string;
  stack: { function: string; url: string; line: number; column: number }[];
}

const MAX_MESSAGE = 4000;
const MAX_FRAMES = 30;
/** A line of a stack, as V8 writes it, "at name (URL:1:2)", or as Firefox and Safari do, "name@URL:1:2". */
const FRAME = /^\s*(?:at (?:async )?(?:(.*?) \()?|(.*?)@)(https?:.{1,1000}):(\d+):(\d+)\)?$/gm;

function describe(error: unknown): Thrown {
  if (!(error instanceof Error)) return { message: `Uncaught ${textOf(error)}`.slice(0, MAX_MESSAGE), stack: [] };
  // V8 starts the stack with the message, whose lines are not frames.
  const message = `${error}`;
  const frames = [...(error.stack ?? "").replace(message, "").matchAll(FRAME)].slice(0, MAX_FRAMES);
  return {
    message: message.slice(0, MAX_MESSAGE),
    stack: frames.map(([, v8, other, url, line, column]) => ({
      function: v8 ?? other ?? "",
      url,
      line: Number(line),
      column: Number(column),
    })),
  };
}

function textOf(value: unknown): string {
  try {
    return JSON.stringify(value) ?? String(value);
  } catch {
    return typeof value;
  }
}

/** A browser does not say which import it could not load, but it lists the requests that failed. */
function unloaded(script: HTMLScriptElement): Thrown {
  const requests = performance.getEntriesByType("resource") as PerformanceResourceTiming[];
  const failed = requests.filter((request) => request.responseStatus >= 400 && request.initiatorType !== "fetch");
  const lines = failed.map((request) => `\n${request.name} gave ${request.responseStatus}`);
  const message = `Cannot load ${script.src || "a script"}, or a module that it imports${lines.join("")}`;
  return { message: message.slice(0, MAX_MESSAGE), stack: [] };
}

export function onThrown(report: (thrown: Thrown) => void): void {
  addEventListener("unhandledrejection", ({ reason }) => report(describe(reason)));
  // A script that cannot load tells only its element, so this listens on the way down.
  addEventListener(
    "error",
    (event) => {
      if (event.target instanceof HTMLScriptElement) report(unloaded(event.target));
      // One with no error is a ResizeObserver's warning, or is from another site's script. An extension's has another scheme.
      if (!event.error || /^\w+-extension:/.test(event.filename)) return;
      const thrown = describe(event.error);
      // A syntax error has no stack, and nor has a string.
      if (!thrown.stack.length && event.filename)
        thrown.stack.push({ function: "", url: event.filename, line: event.lineno, column: event.colno });
      report(thrown);
    },
    true,
  );
}
