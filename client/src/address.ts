import { invalid } from "./errors.ts";

const MOUNT = "umpire";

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

/**
 * Returns where the server may be mounted, the likeliest first. A proxy's path prefix is a folder that holds both the
 * page and this module, which a page's own route is not. So with no address, those folders come before the root.
 */
export function mounts(url: string | URL | undefined): string[] {
  const given = address(url ?? `/${MOUNT}`);
  if (url !== undefined) return new URL(given).pathname === "/" ? [address(MOUNT, given), given] : [given];
  const found = [given];
  let folder = `${location.origin}/`;
  for (const name of location.pathname.split("/").slice(1)) {
    folder += `${name}/`;
    if (import.meta.url?.startsWith(folder)) found.unshift(address(folder + MOUNT));
  }
  return found;
}
