// What the browser tests share: the system's Chromium, and Go programs built from this checkout.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";

const root = fileURLToPath(new URL("../..", import.meta.url));

/** Milliseconds to wait for anything. Only a failing test waits this long, so it suits a loaded machine. */
export const PATIENCE = 30_000;

/** Starts the browser at $CHROMIUM, or Debian's headless shell, which opens a page in a tenth of the full one's time. */
export function launch(): Promise<Browser> {
  const executablePath = process.env.CHROMIUM ?? "/usr/bin/chromium-headless-shell";
  return chromium.launch({ executablePath, args: ["--disable-gpu"] });
}

/** Opens a page with storage of its own. It closes with the test, which fails if the page threw. */
export async function openPage(browser: Browser, url: string, options: BrowserContextOptions = {}): Promise<Page> {
  const context = await browser.newContext({ viewport: { width: 800, height: 600 }, ...options });
  const page = await context.newPage();
  const errors: Error[] = [];
  page.setDefaultTimeout(PATIENCE);
  page.on("pageerror", (error) => errors.push(error));
  onTestFinished(async () => {
    await context.close();
    expect(errors).toEqual([]);
  });
  await page.goto(url);
  return page;
}

/** A running Go program. */
export interface Server {
  /** The URL that it printed, without a final slash. */
  url: string;
  /** All that it has written to stdout and stderr. */
  output(): string;
  signal(signal: NodeJS.Signals): void;
  /** Kills it, or sends the signal, and waits until it has exited. */
  stop(signal?: NodeJS.Signals): Promise<void>;
}

/** Builds a Go package, such as "./example_game", runs it in a new folder and waits for its "Serving at" line. */
export async function startServer(pkg: string, args: string[], env: Record<string, string> = {}): Promise<Server> {
  const directory = await mkdtemp(join(tmpdir(), "umpire-e2e-"));
  const binary = join(directory, "server");
  await promisify(execFile)("go", ["build", "-o", binary, pkg], { cwd: root });

  const child = spawn(binary, args, { cwd: directory, env: { ...process.env, ...env } });
  const exited = once(child, "close").finally(() => rm(directory, { recursive: true }));
  let output = "";
  const url = await new Promise<string>((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (data) => {
        output += data;
        const found = /Serving at (http\S+)\s/.exec(output);
        if (found) resolve(found[1]);
      });
    }
    exited.then(() => reject(new Error(`${pkg} exited:\n${output}`)), reject);
  });
  return {
    url,
    output: () => output,
    signal: (signal) => child.kill(signal),
    async stop(signal) {
      child.kill(typeof signal === "string" ? signal : "SIGKILL"); // As a hook, it is given the test's context.
      await exited;
    },
  };
}

/** Skips time in a page that has Playwright's clock, until its status overlay gives up on a dead link. */
export async function outwait(page: Page): Promise<void> {
  while (!(await page.getByRole("alertdialog").isVisible())) await page.clock.fastForward(10_000);
}

/** Leaves a WebGL canvas blank. Drawing in software takes most of the time of a test that has no need of it. */
export const DRAW_NOTHING = `for (const name of ["clear", "drawArrays", "drawElements", "drawArraysInstanced", "drawElementsInstanced"]) {
  WebGL2RenderingContext.prototype[name] = () => {};
}`;
