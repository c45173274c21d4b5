// The SDK's tests run in Chromium and in Firefox. Playwright cannot drive a stock Firefox, so they use Puppeteer.
import { type Browser, launch, type Page } from "puppeteer-core";
import { expect, onTestFinished } from "vitest";
import { PATIENCE } from "./support.ts";

export type { Browser, Page };

/** Set by the project of vitest.config.ts that the test runs in. */
export const inFirefox = process.env.UMPIRE_BROWSER === "firefox";

/**
 * Starts Debian's build of the browser, or the one at $FIREFOX or $CHROMIUM.
 * Chromium's headless shell is much quicker than the full one, but keeps no pages for Back.
 */
export function launchBrowser({ cachesPages = false } = {}): Promise<Browser> {
  const shared = { acceptInsecureCerts: true, timeout: 4 * PATIENCE };
  return inFirefox
    ? launch({ ...shared, browser: "firefox", executablePath: process.env.FIREFOX ?? "/usr/bin/firefox-esr" })
    : launch({
        ...shared,
        executablePath: process.env.CHROMIUM ?? `/usr/bin/chromium${cachesPages ? "" : "-headless-shell"}`,
        args: ["--no-sandbox", "--disable-gpu"],
      });
}

/** Opens a page with a window, storage and connections of its own. It closes with the test, which fails if it threw. */
export async function open(browser: Browser, url: string): Promise<Page> {
  const context = await browser.createBrowserContext();
  const page = await context.newPage({ type: "window" }); // Firefox hides a tab that another follows.
  const errors: unknown[] = [];
  // Firefox reports its own messages this way too, such as that a socket failed.
  const thrown = (error: Error) => !inFirefox || /^(\w*Error\b|uncaught)/i.test(error.message);
  page.on("pageerror", (error) => thrown(error as Error) && errors.push(error));
  onTestFinished(async () => {
    await context.close();
    expect(errors).toEqual([]);
  });
  await page.goto(url);
  return page;
}

/** Asks a page again and again, also across its reloads, until the assertion that follows holds. */
export function eventually<R, A>(page: Page, ask: (argument: A) => R, argument?: A) {
  return expect.poll(() => page.evaluate(ask as never, argument) as Promise<Awaited<R>>, { timeout: PATIENCE });
}

/** What the status overlay shows: its warning, or the lines and buttons of its dialog. It runs in the page. */
export function overlay(): string[] {
  const parts = document.querySelector("umpire-status")?.shadowRoot?.querySelectorAll("[role=status], p, button") ?? [];
  return [...parts].filter((part) => part.textContent && part.checkVisibility()).map((part) => part.textContent);
}

/** Clicks one of the overlay's buttons with the mouse. */
export async function press(page: Page, label: string): Promise<void> {
  await eventually(page, overlay).toContain(label);
  const { x, y } = await page.evaluate((label) => {
    const buttons = document.querySelector("umpire-status")?.shadowRoot?.querySelectorAll("button") ?? [];
    const box = [...buttons].find((button) => button.textContent === label)?.getBoundingClientRect() as DOMRect;
    return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
  }, label);
  await page.mouse.click(x, y);
}
