import { Group, type Mesh, type Object3D, Vector3 } from "three";
import { nameOf, type Screen } from "../dom";
import { BALL_RADIUS, type Entity, Phase, type Room } from "../gen/match.js";
import { element, make } from "../page";
import { chaseCamera, inTheWay } from "./camera";
import { placeTag, pointAtBall } from "./markers";
import { Kart, makeBall, makeBallShadow, makeShadow } from "./models";
import { GOLD, TEAM_COLORS } from "./paint";
import { Sparks } from "./sparks";
import type { Stage } from "./stage";

const STILL = { x: 0, y: 0, z: 0 };

function place(model: Object3D, shadow: Mesh, { position }: Entity) {
  model.position.copy(position);
  shadow.position.setX(position.x).setZ(position.z);
}

/** Draws a match. Each position is the SDK's, which has already predicted it and faded what it got wrong. */
export function createView(room: Room, stage: Stage): Screen {
  const [ball, ballShadow, sparks] = [makeBall(), makeBallShadow(), new Sparks()];
  const things = new Group().add(ball, ballShadow, sparks);
  const karts = new Map<Entity, { model: Kart; shadow: Mesh; tag: HTMLElement }>();
  const moveCamera = chaseCamera(stage.camera);
  stage.scene.add(things);

  room.onAdd((entity) => {
    const driver = room.players.get(entity.owner);
    if (!driver || !entity.hasTransform) return;
    const kart = {
      model: new Kart(driver.team),
      shadow: makeShadow(1.2),
      tag: make("bdi", `team${driver.team}`, nameOf(driver)),
    };
    karts.set(entity, kart);
    things.add(kart.model, kart.shadow);
    if (driver !== room.me) element("tags").append(kart.tag);
  });
  room.onRemove((entity) => {
    const kart = karts.get(entity);
    if (!kart) return;
    things.remove(kart.model, kart.shadow);
    kart.tag.remove();
    karts.delete(entity);
  });
  room.onEffect(({ position, strength }) => sparks.burst(position, "white", strength - 3, strength / 2, 0.2, 0.5));
  room.onChange("status", (_, status) => {
    if (status?.phase !== Phase.Goal) return;
    for (const color of [TEAM_COLORS[status.scorer], GOLD, "white"]) sparks.burst(ball.position, color, 80, 30, 0.5, 3);
  });

  function drawBall(entity: Entity, dt: number) {
    place(ball, ballShadow, entity);
    const { x, z } = entity.predicted?.body.velocity ?? STILL;
    const roll = new Vector3(z, 0, -x).divideScalar(BALL_RADIUS); // the step has no spin, so this is for show
    const speed = roll.length();
    if (speed > 0) ball.rotateOnWorldAxis(roll.normalize(), speed * dt).quaternion.normalize();
  }

  function drawKart(entity: Entity, model: Kart, dt: number) {
    const state = entity.predicted; // there is none until the step's module has loaded
    model.quaternion.copy(entity.rotation);
    const velocity = new Vector3()
      .copy(state?.body.velocity ?? STILL)
      .applyQuaternion(model.quaternion.clone().invert());
    model.animate(velocity, !!state?.boosting, dt);
    if (state?.boosting && Math.random() < 60 * dt) {
      sparks.burst(model.localToWorld(new Vector3(0, -0.4, -1.6)), GOLD, 1, 2, 0.25, 0.5);
    }
    if (entity.owner === room.me.id) element("boost").style.setProperty("--tank", `${state?.boost ?? 1}`);
  }

  return {
    draw(dt) {
      const ballEntity = room.entities.get(room.self.get("ball") ?? 0);
      if (ballEntity) drawBall(ballEntity, dt);
      let mine: Kart | undefined;
      for (const [entity, { model, shadow }] of karts) {
        place(model, shadow, entity);
        drawKart(entity, model, dt);
        if (entity.owner === room.me.id) mine = model;
      }
      sparks.update(dt);
      const phase = room.self.get("status")?.phase;
      const chased = phase === Phase.Goal || phase === Phase.Over ? undefined : mine;
      moveCamera(chased, ball.position, dt);
      ball.material.opacity = chased ? 1 - 0.7 * inTheWay(ball.position, chased.position, stage.camera.position) : 1;
      for (const { model, tag } of karts.values())
        placeTag(tag, new Vector3(0, 1.2, 0).add(model.position), stage.camera);
      pointAtBall(element("arrow"), ball.position, stage.camera);
      stage.render(dt);
    },
    close() {
      things.removeFromParent();
      sparks.dispose();
      ball.material.dispose();
      element("tags").replaceChildren();
    },
  };
}
