export { type Hit, Level } from "./level.ts";
export { box, type Collider, capsule, Layers, type Shape, sphere } from "./shape.ts";
