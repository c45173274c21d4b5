import { withStorage } from "../storage.ts";

/** Play for this long shows that a refusal comes from a later deploy, whatever was tried before it. */
const SETTLED_MS = 30_000;
/** How often in a row a page that is let in, and refused before it has settled, reloads. */
const MAX_UNSETTLED = 3;
/** Set from a reload until the next join. */
const RELOADED = "umpire-reloaded";
const UNSETTLED = "umpire-unsettled";

/** When this page first joined. It outlasts a room, since a page may join many. */
let joinedAt: number | undefined;

/** Notes that a server took this page. */
export function accepted(): void {
  joinedAt ??= performance.now();
  withStorage((storage) => storage.removeItem(RELOADED));
}

/** Reloads a page that a server finds incompatible, unless that could loop. It returns whether it did. */
export function reloadStale(): boolean {
  const reloads = joinedAt === undefined ? mayReloadUnjoined() : mayReloadJoined(performance.now() - joinedAt);
  if (reloads) {
    withStorage((storage) => storage.setItem(RELOADED, "1"));
    location.reload();
  }
  return reloads;
}

/** With no mark, a page that has been open for a while came from the player's own reload, and is in no loop. */
function mayReloadUnjoined(): boolean {
  const marked = withStorage((storage) => storage.getItem(RELOADED));
  return !marked && !(cameFromReload() && performance.now() < SETTLED_MS);
}

/** Servers of two versions may let a page in and refuse it by turns. */
function mayReloadJoined(playedMs: number): boolean {
  const settled = playedMs >= SETTLED_MS;
  const count = withStorage((storage) => {
    storage.setItem(UNSETTLED, String(settled ? 0 : Number(storage.getItem(UNSETTLED)) + 1));
    return storage.getItem(UNSETTLED);
  });
  return settled || (count ? Number(count) <= MAX_UNSETTLED : !cameFromReload());
}

/** The browser knows this even when storage is blocked, or does not last. */
function cameFromReload(): boolean {
  const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  return !navigation || navigation.type === "reload";
}
