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

const CONTROLS = "button, a[href], input, select";

/** Runs in the page. A hit test would miss the parts that take no taps, such as a feed, so their boxes are compared. */
function findFaults([parts, controls, finger]: [Element[], Element[], number]): string[] {
  const name = (element: Element) => (element.id ? `#${element.id}` : `"${element.textContent || element.localName}"`);
  const shown = (element: Element) => element.checkVisibility({ visibilityProperty: true });
  const offScreen = (box: DOMRect) =>
    Math.min(box.left, box.top, innerWidth - box.right, innerHeight - box.bottom) < -1;
  const touch = matchMedia("(pointer: coarse)").matches;
  const faults: string[] = [];

  const boxes = parts.filter(shown).map((part) => [part, part.getBoundingClientRect()] as const);
  for (const [i, [part, a]] of boxes.entries()) {
    if (offScreen(a)) faults.push(`${name(part)} is off the screen`);
    for (const [other, b] of boxes.slice(0, i)) {
      const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
      const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
      if (across > 1 && down > 1) faults.push(`${name(part)} overlaps ${name(other)}`);
    }
  }

  for (const control of controls.filter(shown)) {
    control.scrollIntoView({ block: "nearest" });
    const box = control.getBoundingClientRect();
    const { x, y, width, height } = box;
    const root = control.getRootNode() as Document | ShadowRoot;
    const spots = [0.2, 0.5, 0.8];
    const hits = spots.flatMap((i) => spots.map((j) => root.elementFromPoint(x + i * width, y + j * height)));
    const cover = hits.find((hit) => hit && !control.contains(hit));
    if (offScreen(box)) faults.push(`${name(control)} is off the screen`);
    if (cover) faults.push(`${name(control)} is covered by ${name(cover)}`);
    if (touch && Math.min(width, height) < finger) faults.push(`${name(control)} is ${width} by ${height} px`);
    if (control.localName !== "input" && control.scrollWidth > control.clientWidth + 1) {
      faults.push(`the label of ${name(control)} does not fit`);
    }
  }
  return faults;
}

/**
 * Tries a page at each size. It names the `parts` that overlap or leave the screen, and the `controls` that are
 * off the screen, covered, under `finger` px on a touch screen, or too small for their label.
 * By default the controls are all that take input.
 */
export async function layoutFaults(page: Page, parts: string, { controls = "", finger = 44 } = {}): Promise<string[]> {
  const before = page.viewportSize();
  const modal = page.locator(":modal");
  const usable = controls ? page.locator(controls) : ((await modal.count()) ? modal : page).locator(CONTROLS);
  const faults: string[] = [];
  for (const [width, height] of SIZES) {
    await page.setViewportSize({ width, height });
    const handles = await Promise.all([page.locator(parts).elementHandles(), usable.elementHandles()]);
    const found = await page.evaluate(findFaults as (all: unknown[]) => string[], [...handles, finger]);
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
