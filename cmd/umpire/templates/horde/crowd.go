package main

import "gonum.org/v1/gonum/spatial/r3"

const (
	cellSize  = 1.6 // metres: as far apart as a brute and a crawler can touch
	gridCells = 128 // along each side; the grid wraps around
)

// A crowd finds the enemies that overlap one, without looking at all the others.
type crowd struct {
	last    [gridCells][gridCells]int32 // each cell's last member, counted from 1
	members []member
}

type member struct {
	at       r3.Vec
	radius   float64
	previous int32 // in the same cell
}

func cellOf(coordinate float64) uint { return uint(int(coordinate/cellSize + 8*gridCells)) }

func (c *crowd) clear() { *c = crowd{members: c.members[:0]} }

func (c *crowd) add(at r3.Vec, radius float64) {
	last := &c.last[cellOf(at.X)%gridCells][cellOf(at.Z)%gridCells]
	c.members = append(c.members, member{at, radius, *last})
	*last = int32(len(c.members))
}

// push returns the sum of the moves that would take a member out of its neighbours. Big ones push harder.
func (c *crowd) push(at r3.Vec, radius float64) (sum r3.Vec) {
	x, z := cellOf(at.X)-1, cellOf(at.Z)-1
	for near := range uint(9) {
		for i := c.last[(x+near/3)%gridCells][(z+near%3)%gridCells]; i != 0; {
			other := &c.members[i-1]
			i = other.previous
			reach := radius + other.radius
			if gap := r3.Norm2(r3.Sub(at, other.at)); gap > 0 && gap < reach*reach {
				away, distance := toward(other.at, at)
				sum = r3.Add(sum, r3.Scale((reach-distance)*other.radius/radius, away))
			}
		}
	}
	return sum
}
