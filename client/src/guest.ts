import type { JoinOptions } from "./options.ts";

/**
 * Returns the key that a server gave this browser's guest, or with a key keeps that. Each server has its own,
 * so none sees another's. Where storage is blocked or absent there is none, and each join is a new guest.
 */
export function guestKey(mount: string, options: JoinOptions, key?: string): string | undefined {
  try {
    const storage = options.guestStorage ?? window.localStorage;
    const name = `umpire-guest ${mount}`;
    if (key) storage.setItem(name, key);
    return storage.getItem(name) ?? undefined;
  } catch {
    return undefined;
  }
}
