import { complain } from "./chat";
import { onClick, onKey, pressed, readWalk } from "./controls";
import { stepTopDown, turn } from "./gen/sdk/flat.js";
import { type Entity, SWING_TIME, SWORD_REACH, TALK_REACH, WALKER } from "./gen/village.js";
import { element, onPress, write } from "./page";
import { sounds } from "./sound";
import { meet } from "./villagers";
import { isHero, isMonster, nameOf, nearest, type Visit } from "./visit";

const VERBS = new Map([
  ["elder", "Talk"],
  ["smith", "Shop"],
]);

/** Lets the player walk, fight and use what is near. It returns what to do in each frame. */
export function playHero(visit: Visit, showSwing: (hero: Entity, angle: number) => void) {
  const { room, me, signal } = visit;
  let facing = Math.PI / 2;
  let rest = 0; // seconds until the next swing
  let tapped = false; // a tap may be shorter than a step, or come just too soon

  function swing() {
    // Eight ways on a keyboard, or a thumb, cannot aim well, so the sword turns to a monster that is near.
    const target = nearest(visit, 1.4 * SWORD_REACH, isMonster)?.position;
    if (target) facing = Math.atan2(target.y - me.position.y, target.x - me.position.x);
    [rest, tapped] = [SWING_TIME, false];
    me.send("swing", facing);
    showSwing(me, facing);
    sounds.swing();
  }

  room.onStep((dt) => {
    if (!me.control || me.frozen) return;
    const walk = readWalk();
    stepTopDown(WALKER, room.level, me.control, walk, dt);
    rest -= dt;
    if ((walk.x || walk.y) && rest < SWING_TIME / 3) facing = Math.atan2(walk.y, walk.x);
    if (rest <= 0 && (tapped || pressed("Space"))) swing();
    me.control.rotation = turn(facing);
  });

  const usable = () =>
    nearest(visit, TALK_REACH, (entity) => VERBS.has(entity.get("sprite") ?? "")) ?? nearest(visit, TALK_REACH, isHero);

  function use() {
    const other = usable();
    if (other && isHero(other)) me.call("ask", other.id).catch(complain);
    else if (other) meet(visit, other);
  }

  const drink = () => me.call("drink").then(sounds.heal, complain);
  const tap = () => (tapped = true);
  onKey("Space", tap, signal);
  onKey("KeyQ", drink, signal);
  onKey("KeyE", use, signal);
  onPress(element("swing"), tap, signal);
  onPress(element("drink"), drink, signal);
  onClick("use", use, signal);

  return () => {
    const other = usable();
    element("use").hidden = !other;
    if (other) write("use-label", VERBS.get(other.get("sprite") ?? "") ?? `Trade with ${nameOf(room, other)}`);
  };
}
