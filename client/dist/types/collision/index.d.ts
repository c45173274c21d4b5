export { type Hit, Level } from "./level.js";
export { box, type Collider, capsule, Layers, type Shape, sphere } from "./shape.js";
