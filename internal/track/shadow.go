package track

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/motion"
)

// stepsPerPrecision is how much finer than the room's precision poses are kept, so that rounding again adds little.
const stepsPerPrecision = 2

// A shadow is what has been written of one entity. Its methods append the records that bring a reader up to date.
type shadow struct {
	id     ecs.Entity // zero if the shadow is free
	steps  steps
	pose   pose
	values []shadowValue
	groups []uint32
	owner  ecs.Entity
	team   uint16

	views    bool // it is a player's own entity
	viewTeam uint16
	view     []uint32
}

type shadowValue struct {
	slot int
	kept bool // by the description that is under way
	data []byte
}

// reset keeps the shadow's buffers.
func (s *shadow) reset(id ecs.Entity) {
	*s = shadow{id: id, values: s.values[:0], groups: s.groups[:0], view: s.view[:0]}
}

func stepsOf(p motion.Precision) steps {
	return steps{p.Position / stepsPerPrecision, p.Rotation / stepsPerPrecision}
}

func (s steps) count(p r3.Vec, q quat.Number) pose {
	perMetre, perOne := 1/s.position, 1/s.rotation
	return pose{
		nearest(p.X * perMetre), nearest(p.Y * perMetre), nearest(p.Z * perMetre),
		nearest(q.Imag * perOne), nearest(q.Jmag * perOne), nearest(q.Kmag * perOne), nearest(q.Real * perOne),
	}
}

// nearest is 0 for what is no place, since Go converts that differently on each processor.
func nearest(f float64) int64 {
	if !(math.Abs(f) < 1<<52) {
		return 0
	}
	return int64(math.RoundToEven(f))
}

func (s *shadow) setSteps(dst []byte, to steps) []byte {
	if s.steps == to {
		return dst
	}
	s.steps, s.pose = to, pose{}
	if to == (steps{}) {
		return append(dst, opUnplaced)
	}
	return appendFloat(appendFloat(append(dst, opSteps), to.position), to.rotation)
}

// setPose opens its record with op, which is opPose or one of opMove.
func (s *shadow) setPose(dst []byte, op int, to pose) []byte {
	if s.pose == to {
		return dst
	}
	dst = append(appendUint(dst, op), 0)
	mask := len(dst) - 1
	for i := range to {
		if to[i] != s.pose[i] {
			dst[mask] |= 1 << i
			dst = binary.AppendVarint(dst, to[i]-s.pose[i])
		}
	}
	s.pose = to
	return dst
}

// keep returns a slot's value, and has it outlast the next sweep. It reports whether the entity had one.
func (s *shadow) keep(slot int) (v *shadowValue, had bool) {
	for i := range s.values {
		if v := &s.values[i]; v.slot == slot {
			v.kept = true
			return v, true
		}
	}
	s.values = slices.Grow(s.values, 1)[:len(s.values)+1]
	v = &s.values[len(s.values)-1]
	*v = shadowValue{slot: slot, kept: true, data: v.data[:0]}
	return v, false
}

// setValue appends an edit, unless the whole is shorter. It uses edit as its scratch.
func (s *shadow) setValue(dst []byte, slot int, data []byte, edit *[]byte) []byte {
	v, had := s.keep(slot)
	if had && bytes.Equal(v.data, data) {
		return dst
	}
	op, written := opValue, data
	if had && len(data) > sameRun {
		*edit = appendEdit((*edit)[:0], v.data, data)
		if len(*edit) < len(data) {
			op, written = opEdit, *edit
		}
	}
	v.data = append(v.data[:0], data...)
	return appendBytes(appendUint(append(dst, byte(op)), slot), written)
}

// sweep removes the values that were not kept since the last sweep.
func (s *shadow) sweep(dst []byte) []byte {
	kept := 0
	for i := range s.values {
		if !s.values[i].kept {
			dst = appendUint(append(dst, opRemove), s.values[i].slot)
			continue
		}
		s.values[i].kept = false
		if kept != i {
			s.values[kept], s.values[i] = s.values[i], s.values[kept]
		}
		kept++
	}
	s.values = s.values[:kept]
	return dst
}

func (s *shadow) setGroups(dst []byte, ids []uint32) []byte {
	if slices.Equal(s.groups, ids) {
		return dst
	}
	s.groups = append(s.groups[:0], ids...)
	return appendIDs(append(dst, opGroups), ids)
}

func (s *shadow) setAudience(dst []byte, owner ecs.Entity, team uint16) []byte {
	if s.owner == owner && s.team == team {
		return dst
	}
	s.owner, s.team = owner, team
	return appendUint(appendEntity(append(dst, opAudience), owner), team)
}

func (s *shadow) appendView(dst []byte) []byte {
	return appendIDs(appendUint(append(dst, opView), s.viewTeam), s.view)
}

// appendWhole appends the entity for a reader that does not have it. It uses blank as its scratch.
func (s *shadow) appendWhole(dst []byte, blank *shadow) []byte {
	blank.reset(s.id)
	dst = appendEntity(append(dst, opEntity), s.id)
	dst = blank.setPose(blank.setSteps(dst, s.steps), opPose, s.pose)
	for _, v := range s.values {
		dst = appendBytes(appendUint(append(dst, opValue), v.slot), v.data)
	}
	dst = blank.setAudience(blank.setGroups(dst, s.groups), s.owner, s.team)
	if s.views {
		dst = s.appendView(dst)
	}
	return dst
}
