// Package collision answers geometric questions about spheres, capsules, boxes and meshes: what a ray strikes, how far
// a shape can move, and what it overlaps. Lengths are in metres and Y is up.
//
// A [Collider] is a [Shape] or a [Mesh] with a place, and can be tested against another. A [Level] holds many and
// indexes them.
//
// Results are the same, bit for bit, on every processor and in the browser SDK. To keep that so, this package uses
// only + - * / and square roots, and wraps every product in float64(), which forbids fusing it with an addition.
package collision
