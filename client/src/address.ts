import { invalid, type UmpireError } from "./errors.ts";

const MOUNT = "umpire";
const ANSWER_MS = 5000;

/** Resolves a server's address, which may be relative, http(s) or ws(s), to a socket's URL. */
export function address(url: string | URL, base: string | undefined = globalThis.location?.href): string {
  let resolved = "";
  try {
    resolved = new URL(url, base).href;
  } catch {
    // Refused below, with the same advice as any other address that is not a server's.
  }
  if (!/^(http|ws)s?:/.test(resolved))
    invalid(`"${url}" is not a server's address: give one like "https://host/${MOUNT}"`);
  return resolved.replace(/^http/, "ws").split("#")[0];
}

/** Returns the http(s) URL of something that a server has below its mount. */
export function below(mount: string, name: string): URL {
  const url = new URL(mount.replace(/^ws/, "http"));
  url.pathname = url.pathname.replace(/\/*$/, `/${name}`);
  return url;
}

/** Returns the HTTP status of something that a server has below its mount, or 0 if there is no answer. */
export function probe(mount: string, name: string): Promise<number> {
  return fetch(below(mount, name), { cache: "no-store", signal: AbortSignal.timeout(ANSWER_MS) }).then(
    ({ status }) => status,
    () => 0,
  );
}

/** Returns what an address may mean, the likeliest first. A page's or a folder's means the server beside it. */
function named(url: string | URL): string[] {
  const given = address(url);
  const { pathname } = new URL(given);
  return /(\/|\.html?)$/.test(pathname) && !pathname.endsWith(`/${MOUNT}/`) ? [address(MOUNT, given), given] : [given];
}

/**
 * Returns where the page's own server may be, the deepest first. A proxy's path prefix is a folder that holds
 * both the page and this module, which a page's own route is not.
 */
function own(): string[] {
  const found = [address(`/${MOUNT}`)];
  let folder = `${location.origin}/`;
  for (const name of location.pathname.split("/").slice(1)) {
    folder += `${name}/`;
    if (import.meta.url?.startsWith(folder)) found.unshift(address(folder + MOUNT));
  }
  return found;
}

/**
 * Calls `use` with the server's mount. After a failure with one of the `doubtful` codes it may try another.
 *
 * The folder above may be another game's, which must not get this one's token. A socket fails alike whether
 * its server is down or was never there, so only a 404 moves the search up.
 */
export async function atMount<T>(
  url: string | URL | undefined,
  doubtful: string[],
  use: (mount: string) => Promise<T>,
): Promise<T> {
  const mounts = url === undefined ? own() : named(url);
  let failure: unknown;
  for (;;) {
    const mount = mounts.shift() as string;
    try {
      return await use(mount);
    } catch (error) {
      if (!doubtful.includes((error as UmpireError).code)) throw error;
      if (!mounts.length) throw failure ?? error;
      if (url !== undefined) failure = error;
      else if ((await probe(mount, "healthz")) !== 404) throw error;
    }
  }
}
