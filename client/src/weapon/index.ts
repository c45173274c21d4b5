// Predicts and lists shots. It is a plugin, for room types that have a trigger.
import type { Entity } from "../entity.ts";
import { add, addScaled, length, lerp, normalize, sub, type Vec3, vec3 } from "../math.ts";
import type { Room } from "../room.ts";
import type { Session } from "../session.ts";
import type { Shot } from "../shots.ts";

/** Seconds for which a hitscan shot is drawn, and over which a shot eases to the server's path. */
const BRIEFLY = 0.1;
/** Seconds: less than any frame. */
const INSTANT = 1e-6;

/** The layer of the walls that stop a shot. */
const SHOTS = 2;

/** How many of its own hitscan shots a weapon remembers the line of, for verdicts that outlast their tracers. */
const REMEMBERED = 64;
/** How far the server's line may be from a tracer's, as a share of the range, before it is drawn anew. */
const STRAYED = 1e-3;

/** A shot that can bring itself up to date, and says whether it is over. */
interface Flight extends Shot {
  move(): unknown;
  landing?: boolean;
}

/** Go's game.WeaponState. */
type State = Record<"cooldown" | "speed" | "gravity" | "range" | "muzzle" | "drop" | "rounds", number>;

/** Does the work of one `Weapon`. */
class Shots {
  readonly #room: Room;
  readonly #name: string;
  /** Ours by their negated numbers, and others' by their projectiles' ids. */
  readonly #flights = new Map<unknown, Flight>();
  /** The directions of our hitscan shots that have had no impact yet, by their numbers. */
  readonly #aims = new Map<number, Vec3>();
  #fired = 0;
  #unanswered = 0;
  #next = -Infinity;

  constructor(room: Room, name: string) {
    const flights = this.#flights;
    // The seat, and not `room.me`: a replay makes that a player whose shots this page did not predict.
    const keyOf = (owner: number, shot: number, projectile: unknown) =>
      owner === room.session.me.id ? -shot : projectile;
    const marker = `${name}Shot`;
    this.#room = room;
    this.#name = name;

    room.onAdd((entity) => {
      if (!entity.has(marker)) return;
      const key = keyOf(entity.owner, entity.get(marker), entity.id);
      if (key === entity.id) {
        const flight = this.#add(key, entity, { ...entity.position }, false, () => {
          flight.position = { ...entity.position };
        });
      }
      const flight = flights.get(key);
      if (flight) flight.entity = entity;
    });
    room.onRemove((entity) => {
      for (const flight of flights.values()) if (flight.entity === entity && !flight.landing) flight.ended = true;
      this.#advance();
    });
    room.onEvent(name, () => {}); // Impacts from before there was a weapon are too old to draw.
    room.onEvent(name, (impact, shooter) => {
      const key = keyOf(shooter.owner, impact.shot, impact.projectile || impact);
      const known = flights.get(key);
      if (shooter.owner === room.session.me.id) {
        if (impact.hitscan) this.#correct(impact, shooter, known);
        else if (known) known.ended = true;
        return;
      }
      if (room.session.stepper.dormant) return;
      // If the news came ahead of the drawing, the last stretch is still to be shown.
      const ahead = room.session.scene.agenda.time - room.renderTime;
      const arrived = impact.hitscan || ahead < INSTANT;
      const start = this.#now();
      const lasts = impact.hitscan ? BRIEFLY : Math.max(ahead, INSTANT);
      const from = known?.position ?? impact.from;
      const move = () => {
        const part = (this.#now() - start) / lasts;
        flight.position = arrived ? impact.to : lerp(from, impact.to, part);
        return part >= 1;
      };
      const flight = known ?? this.#add(key, shooter, from, impact.hitscan, move);
      flight.move = move;
      flight.landing = true;
    });
  }

  /** Puts a tracer of ours on the server's line. If it has faded, or shows another pellet, a line that differs gets a new one. */
  #correct(impact: { shot: number; from: Vec3; to: Vec3 }, shooter: Entity, drawn: Flight | undefined): void {
    const aim = this.#aims.get(impact.shot);
    const line = sub(impact.to, impact.from);
    this.#aims.delete(impact.shot);
    const strayed = !aim || length(addScaled(line, aim, -length(line))) > STRAYED * length(line);
    if (!strayed && !drawn) return;
    const start = this.#now();
    const tracer = aim && drawn ? drawn : this.#add(impact, shooter, impact.from, true, () => {});
    tracer.origin = impact.from;
    tracer.position = impact.to;
    if (strayed) tracer.move = () => this.#now() - start > BRIEFLY;
  }

  /** Whether what carries a weapon crouches, as this page has it. */
  #crouches(shooter: Entity): boolean {
    let body = shooter;
    for (let above: Entity | undefined = body; above; above = this.#room.entities.get(above.parent)) body = above;
    return body.control ? body.control.mode === "crouch" : !!body.predicted?.crouched;
  }

  get shots(): Shot[] {
    this.#advance();
    return [...this.#flights.values()];
  }

  #advance(): void {
    for (const [key, flight] of this.#flights) {
      flight.ended ||= !!flight.move();
      if (flight.ended) this.#flights.delete(key);
    }
  }

  fire(shooter: Entity, toward: Vec3): Shot | undefined {
    const room = this.#room;
    const state: State | undefined = shooter.get(this.#name);
    const direction = normalize(toward);
    const firedAt = room.session.stepper.time;
    if (!(state && state.rounds > this.#unanswered && firedAt >= this.#next - 1e-7 && length(direction) > 0.9)) return;
    // A trigger that is held keeps the exact rate, though shots fall on whole steps.
    this.#next = (firedAt - this.#next < 1 / room.tickRate ? this.#next : firedAt) + state.cooldown;

    const { speed, range, gravity } = state;
    const muzzle = state.muzzle - (state.drop && this.#crouches(shooter) ? state.drop : 0);
    const origin = add((shooter.control ?? shooter).position, vec3(0, muzzle));
    let turnedAt: number | undefined;
    let error = vec3();
    let answeredAt = firedAt;
    const flight = this.#add(-++this.#fired, shooter, origin, !speed, () => {
      const age = this.#now() - firedAt;
      if (!speed) return age > BRIEFLY;
      const from = flight.position;
      flight.origin = addScaled(origin, error, Math.min((this.#now() - answeredAt) / BRIEFLY, 1));
      const course: Vec3 | undefined = flight.entity?.get(`${this.#name}Course`);
      if (course) turnedAt ??= this.#now();
      const turned = Math.min((this.#now() - (turnedAt ?? 0)) / BRIEFLY, 1);
      flight.position = addScaled(flight.origin, course ? lerp(direction, course, turned) : direction, speed * age);
      flight.position.y -= (gravity * age * age) / 2;
      return speed * age > range || room.level.ray(from, flight.position, SHOTS);
    });
    if (!speed) {
      const end = addScaled(origin, direction, range);
      flight.position = room.level.ray(origin, end, SHOTS)?.point ?? end;
      this.#aims.set(this.#fired, direction).delete(this.#fired - REMEMBERED);
    }
    this.#unanswered++;
    shooter.call(this.#name, { direction, shot: this.#fired }).then(
      (muzzle) => {
        this.#unanswered--;
        error = sub(muzzle, origin);
        answeredAt = this.#now();
      },
      (refusal) => {
        this.#unanswered--;
        flight.error = refusal;
        flight.ended = true;
      },
    );
    return flight;
  }

  #add(key: unknown, { owner, team }: Entity, origin: Vec3, hitscan: boolean, move: () => unknown): Flight {
    const flight = { origin, position: origin, hitscan, owner, team, move };
    this.#flights.set(key, flight);
    return flight;
  }

  /** The time of the last frame, on the client's timeline. */
  #now(): number {
    const { stepper } = this.#room.session;
    return stepper.time + stepper.blend / this.#room.tickRate;
  }
}

function install(session: Session): void {
  session.arm = (room, name) => new Shots(room, name);
}

/** The plugin for a room type that has a `game.Trigger`. */
export const weapon: (session: never) => void = install;
