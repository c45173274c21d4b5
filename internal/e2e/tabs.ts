// Playwright keeps every page visible and unthrottled. This drives Chromium's own protocol, so that tabs really hide.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { expect, onTestFinished } from "vitest";
import type { Script } from "./proving.ts";
import { PATIENCE } from "./support.ts";

const FLAGS =
  "--headless --no-sandbox --disable-gpu --disable-background-networking --no-first-run --ignore-certificate-errors";

export interface Tab extends Script {
  /** Brings the tab to the front, which hides the window's others. */
  show(): Promise<void>;
  /** Stops all of the page's tasks, as the browser does to save power, or lets them go on. */
  freeze(frozen: boolean): Promise<void>;
}

/** Starts a browser that ends with the test, and returns a way to open tabs in its one window. */
export async function openWindow(...moreFlags: string[]): Promise<(url: string) => Promise<Tab>> {
  const profile = await mkdtemp(join(tmpdir(), "umpire-chromium-"));
  const flags = [
    ...FLAGS.split(" "),
    ...moreFlags,
    "--remote-debugging-pipe",
    `--user-data-dir=${profile}`,
    "about:blank",
  ];
  const child = spawn(process.env.CHROMIUM ?? "/usr/bin/chromium", flags, {
    stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
  });
  const exited = once(child, "close");
  onTestFinished(async () => {
    child.kill();
    await exited;
    await rm(profile, { recursive: true, force: true, maxRetries: 5 });
  });

  const answers = new Map<number, (answer: { result: unknown; error?: { message: string } }) => void>();
  let unread = "";
  (child.stdio[4] as Readable).setEncoding("utf8").on("data", (data) => {
    const messages = (unread + data).split("\0");
    unread = messages.pop() as string;
    for (const message of messages.map((text) => JSON.parse(text))) answers.get(message.id)?.(message);
  });
  const send = <T>(method: string, params: object, sessionId?: string) =>
    new Promise<T>((resolve, reject) => {
      const id = answers.size + 1;
      answers.set(id, ({ result, error }) => (error ? reject(new Error(error.message)) : resolve(result as T)));
      (child.stdio[3] as Writable).write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    });

  return async (url) => {
    const target = await send<object>("Target.createTarget", { url });
    const { sessionId } = await send<{ sessionId: string }>("Target.attachToTarget", { ...target, flatten: true });
    const tab: Tab = {
      show: () => send("Target.activateTarget", target),
      freeze: (frozen) => send("Page.setWebLifecycleState", { state: frozen ? "frozen" : "active" }, sessionId),
      async evaluate<R>(code: unknown, argument?: unknown) {
        const expression = typeof code === "string" ? code : `(${code})(${JSON.stringify(argument)})`;
        type Outcome = { result: { value: R; description?: string }; exceptionDetails?: object };
        const outcome = await send<Outcome>(
          "Runtime.evaluate",
          { expression, awaitPromise: true, returnByValue: true },
          sessionId,
        );
        if (outcome.exceptionDetails) throw new Error(outcome.result.description);
        return outcome.result.value;
      },
    };
    await expect
      .poll(() => tab.evaluate(() => `${location.href} ${document.readyState}`), { timeout: PATIENCE })
      .toBe(`${url} complete`);
    return tab;
  };
}
