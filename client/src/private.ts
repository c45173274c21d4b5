import { type Correction, Mover } from "./control.ts";
import { malformed, UmpireError } from "./errors.ts";
import { sub } from "./math.ts";
import { predict } from "./predict.ts";
import * as wire from "./protocol.ts";
import type { Reader } from "./reader.ts";
import type { Delta } from "./replica.ts";
import type { Session } from "./session.ts";
import { decode } from "./values.ts";

/** Tells the game about a record, once the whole sync is in. */
export type Report = () => void;

/** Applies one of the records that are for this player alone. */
export function applyPrivate(session: Session, r: Reader, delta: Delta): Report | undefined {
  const tag = r.uint();
  switch (tag) {
    case wire.TAG_RESET:
      return reset(session, r);
    case wire.TAG_CORRECTION:
      return correct(session, r);
    case wire.TAG_EVENT:
      return event(session, r);
    case wire.TAG_PREDICTION:
      return predict(session, r);
    case wire.TAG_WRITTEN:
      session.requests.decided(r.uint(), delta);
      break;
    case wire.TAG_REPLY:
      session.requests.reply(r.uint(), r.bytes());
      break;
    case wire.TAG_FAILURE:
      session.requests.fail(r.uint(), new UmpireError(r.string(), r.string()));
      break;
    case wire.TAG_PONG:
      session.stepper.uplink?.pong(r.uint());
      break;
    default:
      malformed(`unknown record ${tag}`);
  }
  return undefined;
}

function reset(session: Session, r: Reader): Report | undefined {
  const entity = session.entities.get(r.entity());
  const epoch = r.uint();
  const transform = { position: r.vec(8), rotation: r.quat(4), scale: r.vec(8) };
  const velocity = r.vec(4);
  if (!entity) return undefined;
  const mover = session.controls.get(entity.id) ?? new Mover(entity.id);
  const correction = mover.epoch && { offset: sub(transform.position, mover.position), reset: true };
  mover.reset(epoch, transform, velocity);
  session.controls.set(entity.id, mover);
  session.drive(entity, mover);
  return () => {
    if (entity.control) session.on.control.emit(entity, mover);
    if (correction) session.on.correction.emit(entity, correction);
  };
}

function correct(session: Session, r: Reader): Report | undefined {
  const id = r.entity();
  const flags = r.byte();
  const correction: Correction = {};
  if (flags & wire.HAS_POSITION) correction.offset = r.vec(4);
  if (flags & wire.HAS_ROTATION) correction.rotation = r.quat(4);
  if (flags & wire.HAS_SCALE) correction.scale = r.vec(8);
  if (flags & wire.HAS_IMPULSE) correction.impulse = r.vec(4);
  const entity = session.entities.get(id);
  const mover = session.controls.get(id);
  if (!entity || !mover) return undefined;
  mover.correct(correction);
  return () => session.on.correction.emit(entity, correction);
}

function event(session: Session, r: Reader): Report | undefined {
  const entity = session.entities.get(r.entity());
  const { name, args: type } = session.events.at(r.uint());
  const args = decode(r.bytes(), type);
  if (!entity) return undefined;
  if (!session.joined) session.earlyEvents.push({ name, args, entity });
  return () => session.on.event.emit(name, args, entity);
}
