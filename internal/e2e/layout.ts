// Checks a game's layout at the sizes of phones, and touches its screen.
import type { Page } from "playwright-core";

const SIZES = [
  [640, 360],
  [802, 293],
  [658, 320],
  [568, 320],
  [360, 640],
  [360, 330],
  [1100, 600],
];

export const PHONE = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true };

/** Runs in the page. A hit test would miss the parts that take no taps, such as a feed, so this compares boxes. */
function findFaults(parts: Element[]): string[] {
  const name = (element: Element) => (element.id ? `#${element.id}` : `"${element.textContent}"`);
  const shown = (element: Element) => element.checkVisibility({ visibilityProperty: true });
  const touch = matchMedia("(pointer: coarse)").matches;
  const faults: string[] = [];

  const boxes = parts.filter(shown).map((part) => [part, part.getBoundingClientRect()] as const);
  for (const [i, [part, a]] of boxes.entries()) {
    if (Math.min(a.left, a.top, innerWidth - a.right, innerHeight - a.bottom) < -1) {
      faults.push(`${name(part)} is off the screen`);
    }
    for (const [other, b] of boxes.slice(0, i)) {
      const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
      const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
      if (across > 1 && down > 1) faults.push(`${name(part)} overlaps ${name(other)}`);
    }
  }

  const modal = document.querySelector(":modal");
  for (const control of [...(modal ?? document).querySelectorAll("button, a[href], input")].filter(shown)) {
    control.scrollIntoView({ block: "nearest" });
    const { x, y, width, height } = control.getBoundingClientRect();
    const hit = document.elementFromPoint(x + width / 2, y + height / 2);
    if (!control.contains(hit)) faults.push(`${name(control)} cannot be tapped`);
    if (touch && Math.min(width, height) < 44) faults.push(`${name(control)} is ${width} by ${height} px`);
    if (control.localName !== "input" && control.scrollWidth > control.clientWidth + 1) {
      faults.push(`the label of ${name(control)} does not fit`);
    }
  }
  return faults;
}

/**
 * Tries a page at each size. It names the `parts` that overlap or leave the screen,
 * and the controls that are covered, too small for a finger or too small for their label.
 */
export async function layoutFaults(page: Page, parts: string): Promise<string[]> {
  const before = page.viewportSize();
  const faults: string[] = [];
  for (const [width, height] of SIZES) {
    await page.setViewportSize({ width, height });
    const found = await page.locator(parts).evaluateAll(findFaults);
    faults.push(...found.map((fault) => `${width}×${height}: ${fault}`));
  }
  if (before) await page.setViewportSize(before);
  return faults;
}

export const centre = (page: Page, selector: string) =>
  page.$eval(selector, (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return { x: x + width / 2, y: y + height / 2 };
  });

/** A finger on the screen. Its id tells it from the others. */
export type Finger = { id: number; x: number; y: number };

/** Returns a function that puts fingers down, moves them or lifts them, since Playwright's own touches are single taps. */
export async function fingersOn(page: Page) {
  const session = await page.context().newCDPSession(page);
  return (type: "touchStart" | "touchMove" | "touchEnd", ...touchPoints: Finger[]) =>
    session.send("Input.dispatchTouchEvent", { type, touchPoints });
}
