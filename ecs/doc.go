// Package ecs stores entities and their components, and runs systems in order.
// It knows nothing of games or networks.
//
// A component is a value of any Go type; an entity has at most one of each type.
//
//   - Create and destroy entities: [World.Spawn], [With], [World.Despawn], [World.OnDespawn].
//   - Reach one entity's component: [Get], [Has], [Set], [Remove], or a [Map] on hot paths.
//   - Visit many: [NewQuery] to [NewQuery4], narrowed by [Having] and [Without].
//   - Keep one value for the whole world: [SetResource], [Resource].
//   - Run systems: [Schedule].
//
// # Pointers and structural changes
//
// Spawning, despawning, and adding or removing a component are structural
// changes. They move components in memory, so outside a loop a pointer to a
// component is good until the next such change to any entity.
//
// Inside a loop (a query's Each or Columns) structural changes are safe and take
// effect at once, but nothing moves until the outermost loop ends. Every pointer
// and slice is good until then, and no longer. Loops skip an entity that has
// stopped matching, and do not yet visit one that has newly come to match.
//
// Keep an [Entity], not a pointer, from one tick to the next.
//
// A world belongs to one goroutine at a time.
package ecs
