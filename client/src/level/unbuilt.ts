import { UmpireError } from "../index.ts";
import type { Session } from "../session.ts";

/** Stands in for the plugin "meshes" in a page that has no module. It would walk through them, so it may not join. */
export function meshes(session: Session): void {
  const loading = Promise.resolve(session.loading).then(() => {
    if (!session.solids.level.asset?.meshes) return;
    throw new UmpireError(
      "steps",
      "the room's level has a mesh: run `umpire gen`, and join with the client that it writes",
    );
  });
  loading.catch(() => {}); // A join that has ended no longer waits for it.
  session.loading = loading;
}
