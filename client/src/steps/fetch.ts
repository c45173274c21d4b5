import { report, stepsError } from "./report.ts";

declare const process: { getBuiltinModule(name: string): { readFileSync(url: URL): BufferSource } };

/** Milliseconds before the second try. Each later wait is twice as long, up to the longest. */
const FIRST_WAIT = 500;
const LONGEST_WAIT = 15_000;
/** Failures that go unreported while no room needs the module. The next is 7.5 s after the first. */
const QUIET_TRIES = 4;

/**
 * Fetches and compiles a module, and tries again until it comes. It rejects only if the browser will not run it.
 * A page from before a deploy finds its module gone, and is about to be refused and to reload. So a failure is
 * reported only once it lasts, or `needed` says that a server has let the page into a room with these steps.
 */
export async function fetchModule(url: URL, needed: () => boolean): Promise<WebAssembly.Module> {
  checkAllowed();
  if (url.protocol === "file:") return compileFile(url);
  let reported = false;
  for (let tries = 0; ; tries++) {
    try {
      // A cache may hold what a proxy sent in its place.
      return await compileResponse(await fetch(url, { cache: tries ? "reload" : "default" }));
    } catch (cause) {
      if (!reported && (needed() || tries >= QUIET_TRIES)) {
        reported = true;
        report(stepsError(`cannot load the game's steps from ${url}, and will try again: ${cause}`, cause));
      }
    }
    await new Promise((resolve) => setTimeout(resolve, Math.min(FIRST_WAIT * 2 ** tries, LONGEST_WAIT)));
  }
}

/** Compiles an empty module, to tell a browser that forbids all from one that was sent a bad one. */
function checkAllowed(): void {
  try {
    new WebAssembly.Module(Uint8Array.of(0, 0x61, 0x73, 0x6d, 1, 0, 0, 0));
  } catch (cause) {
    const fix = "If the page has a Content-Security-Policy, add 'wasm-unsafe-eval' to its script-src";
    throw stepsError(`the game's steps are WebAssembly, which this page may not run. ${fix}. ${cause}`, cause);
  }
}

async function compileResponse(response: Response): Promise<WebAssembly.Module> {
  const type = response.headers.get("Content-Type");
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  if (type?.startsWith("text/html")) throw new Error("the server answered with a page");
  // Streaming compiles during the download, and lets the browser cache the result. It demands this very type.
  if (type === "application/wasm") return WebAssembly.compileStreaming(response);
  return WebAssembly.compile(await response.arrayBuffer());
}

/** Node fetches no files. Reaching its module this way gives a bundler no import to complain of. */
async function compileFile(url: URL): Promise<WebAssembly.Module> {
  try {
    return await WebAssembly.compile(process.getBuiltinModule("node:fs").readFileSync(url));
  } catch (cause) {
    throw stepsError(
      `cannot load the game's steps from ${url}: run \`umpire gen\`, and serve a page over HTTP. ${cause}`,
      cause,
    );
  }
}
