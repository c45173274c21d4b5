import {
  Color,
  InstancedMesh,
  Matrix4,
  MeshBasicMaterial,
  TetrahedronGeometry,
  Vector3,
  type Vector3Like,
} from "three";

const CAPACITY = 400;
const shard = new TetrahedronGeometry(1);
const material = new MeshBasicMaterial();

/** Shards that fly, fall and shrink: exhaust, impacts and confetti. */
export class Sparks extends InstancedMesh {
  #alive: { at: Vector3; velocity: Vector3; color: Color; size: number; life: number; left: number }[] = [];

  constructor() {
    super(shard, material, CAPACITY);
    this.frustumCulled = false;
    this.setColorAt(0, new Color());
  }

  /** Throws some in all directions, at up to a speed, for up to `life` seconds. */
  burst(from: Vector3Like, color: string, count: number, speed: number, size: number, life: number) {
    for (let i = 0; i < count && this.#alive.length < CAPACITY; i++) {
      const velocity = new Vector3().randomDirection().multiplyScalar(speed * (0.3 + 0.7 * Math.random()));
      velocity.y = Math.abs(velocity.y);
      const left = life * (0.5 + Math.random() / 2);
      this.#alive.push({ at: new Vector3().copy(from), velocity, color: new Color(color), size, life, left });
    }
  }

  update(dt: number) {
    const [pose, scale] = [new Matrix4(), new Vector3()];
    this.#alive = this.#alive.filter(({ left }) => left > dt);
    for (const [i, spark] of this.#alive.entries()) {
      spark.left -= dt;
      spark.velocity.multiplyScalar(Math.exp(-1.5 * dt)).y -= 6 * dt;
      spark.at.addScaledVector(spark.velocity, dt);
      scale.setScalar((spark.size * spark.left) / spark.life);
      pose.makeRotationX(9 * spark.left);
      this.setMatrixAt(i, pose.scale(scale).setPosition(spark.at));
      this.setColorAt(i, spark.color);
    }
    this.count = this.#alive.length;
    this.instanceMatrix.needsUpdate = true;
    if (this.instanceColor) this.instanceColor.needsUpdate = true;
  }
}
