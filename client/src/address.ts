import { invalid } from "./errors.ts";

const DEFAULT_MOUNT = "/umpire";

/** Resolves a server's address, which may be relative, http(s) or ws(s), to a URL of the given scheme. */
export function address(
  scheme: "http" | "ws",
  url: string | URL = DEFAULT_MOUNT,
  base: string | undefined = globalThis.location?.href,
): URL {
  let resolved: URL | undefined;
  try {
    resolved = new URL(url, base);
  } catch {
    // Refused below, with the same advice as any other address that is not a server's.
  }
  const match = resolved && /^(?:http|ws)(s?):$/.exec(resolved.protocol);
  if (!resolved || !match) invalid(`"${url}" is not a server's address: give one like "https://host${DEFAULT_MOUNT}"`);
  resolved.protocol = `${scheme}${match[1]}:`;
  resolved.hash = "";
  return resolved;
}
