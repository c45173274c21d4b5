export { type Hit, Level } from "./level.js";
export { box, type Collider, capsule, type Shape, sphere } from "./shape.js";
