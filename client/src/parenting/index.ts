// Draws children with their parents. It is a plugin, for room types that ask for it. bot/parent.go does the same in Go.
import type { Copy } from "../copy.ts";
import type { Session } from "../session.ts";
import { Lineage } from "./lineage.ts";

/** How many ancestors the server allows an entity. */
const MAX_ANCESTORS = 8;

function install({ playhead, replica, contract, scene, welcome, onSync }: Session): void {
  const slot = contract.slots.index("$parent");
  const interval = welcome.framesPerSync / welcome.tickRate;
  const lineages = new Map<Copy, Lineage>();

  function rootOf(copy: Copy): Copy {
    let root = copy;
    for (let i = 0; i < MAX_ANCESTORS; i++) root = (root.link as Lineage | undefined)?.carrier ?? root;
    return root;
  }

  const inPresent = (copy: Copy | undefined) => !!copy && !!rootOf(copy).driver;

  onSync.add((delta) => {
    const notice = (copy: Copy) => {
      if (!copy.values[slot] || lineages.has(copy)) return;
      const lineage = new Lineage(copy, playhead, slot);
      lineages.set(copy, lineage);
      copy.link = lineage;
    };
    for (const copy of delta.added) notice(copy);
    for (const copy of delta.touched.keys()) notice(copy);
    for (const [copy, lineage] of lineages) {
      const id = copy.values[slot] as number;
      const parent = lineage.carrier?.id === id ? lineage.carrier : replica.copies.get(id);
      if (!lineage.follow(parent, interval, inPresent)) copy.link = undefined;
      // One that has gone keeps its link, since it is drawn until the game is told.
      if (!copy.link || !copy.groupCount) lineages.delete(copy);
    }
  });

  // What happens to a child is told on its root's clock, so that the two come and go in one frame.
  const isOurs = scene.isOurs.bind(scene);
  scene.isOurs = (copy) => {
    const former = replica.copies.get(copy.told[slot] as number);
    return isOurs(rootOf(copy)) || (!!former && isOurs(rootOf(former)));
  };
}

/** The plugin for a room type that has `Parenting` set on the server. */
export const parenting: (session: never) => void = install;
