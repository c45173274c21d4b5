// Package stephost is the inside of a steps' module. It answers the SDK's requests, which are bytes, so
// all but its exports also runs natively. client/src/steps is the other end, and is always of the same build.
//
// A request is an operation and its arguments, which are values as on the wire. Levels and predictors are
// named by handles that the SDK chooses.
package stephost

import (
	"io"
	"os"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/ecs"
)

// The operations, with their arguments and what they answer.
const (
	opHash    = iota // nothing; the module's hash
	opPlace          // level, and to the end: id, 0 if it has gone or else 1 + its OneWay + 256 × its Blocks, and then its collider and, if it is new, its entity
	opStep           // function, level, dt, state, input; true and the state, or false after a panic
	opOpen           // predictor, function, tick rate, frames per sync
	opReceive        // predictor, tick, frame; an error's text, or nothing
	opAdvance        // predictor, level, now, drawn; see predictorOf.advance
	opClose          // level or predictor
	opBase           // level, the level to stand it on, and to the end that one's bytes if it is new; an error's text, or nothing
	opQuery          // function, level, and a query as meshes.go lists them
	opFlat           // level, and its Flat
)

// A Function is a step. It has one of its fields.
type Function struct {
	step   func(h *Host, level *collision.Level, dt float64, r *reader) []byte
	decode func(data []byte) (*collision.Level, error)
	query  func(reply []byte, l *level, r *reader) []byte
	open   func(h *Host, tickRate, framesPerSync int) predictor
}

// A Host holds a module's functions, and the levels and predictors of all the rooms of a page.
type Host struct {
	Functions []Function
	// Choose asks the page for a member's input, and returns how many bytes of it the page has filled.
	// The page may make other requests meanwhile.
	Choose func(member, input []byte) int
	// Log takes the report of each panic.
	Log io.Writer

	hash       string
	levels     map[uint64]*level
	predictors map[uint64]predictor
	panics     map[site]bool
	request    reader // reused, so a request is read whole before another can come
	reply      []byte // reused, so a reply is begun only once no other request can come
}

// A level mirrors one of the page's.
type level struct {
	collision.Level
	placed map[uint64]placed       // by the page's id
	keys   map[collision.ID]uint64 // the page's id for each
	solids map[ecs.Entity]collision.ID
	read   collision.Collider // kept here, since reflection would move a variable to the heap
}

type placed struct {
	id     collision.ID
	entity ecs.Entity // zero unless it is a room's solid
}

// New returns a host with no functions.
func New(hash string) *Host {
	return &Host{hash: hash, Log: os.Stderr, levels: map[uint64]*level{}, predictors: map[uint64]predictor{}, panics: map[site]bool{}}
}

// Answer carries out a request. The reply is valid until the next.
func (h *Host) Answer(request []byte) []byte {
	h.request = reader{request}
	r := &h.request
	switch r.uint() {
	case opHash:
		return []byte(h.hash)
	case opPlace:
		h.level(r.uint()).place(r)
	case opStep:
		f, level := h.Functions[r.uint()], h.level(r.uint())
		return f.step(h, &level.Level, r.float64(), r)
	case opOpen:
		handle, f := r.uint(), h.Functions[r.uint()]
		p := f.open(h, int(r.uint()), int(r.uint()))
		if former := h.predictors[handle]; former != nil { // the connection has been resumed
			p.Inherit(former.Fired())
		}
		h.predictors[handle] = p
	case opReceive:
		p, tick := h.predictors[r.uint()], r.uint()
		if err := p.Receive(tick, r.rest); err != nil {
			return []byte(err.Error())
		}
	case opAdvance:
		p, level := h.predictors[r.uint()], h.level(r.uint())
		return p.advance(level, r.float64(), r.float64())
	case opBase:
		level, holder := h.level(r.uint()), h.level(r.uint())
		if err := h.standOn(level, holder, r.rest); err != nil {
			return []byte(err.Error())
		}
	case opQuery:
		f, level := h.Functions[r.uint()], h.level(r.uint())
		h.reply = f.query(h.reply[:0], level, r)
		return h.reply
	case opFlat:
		read(r, &h.level(r.uint()).Flat)
	case opClose:
		handle := r.uint()
		delete(h.levels, handle)
		delete(h.predictors, handle)
	}
	return nil
}

func (h *Host) level(handle uint64) *level {
	if h.levels[handle] == nil {
		h.levels[handle] = &level{placed: map[uint64]placed{}, keys: map[collision.ID]uint64{}, solids: map[ecs.Entity]collision.ID{}}
	}
	return h.levels[handle]
}

// place applies changes. Removals come first, and new colliders in the page's order, which is what settles a tie.
func (l *level) place(r *reader) {
	for len(r.rest) > 0 {
		key, present := r.uint(), r.uint()
		p, known := l.placed[key]
		if present == 0 {
			l.Remove(p.id)
			delete(l.placed, key)
			delete(l.keys, p.id)
			delete(l.solids, p.entity)
			continue
		}
		read(r, &l.read)
		l.read.OneWay, l.read.Blocks = collision.OneWay(present-1), collision.Layers((present-1)>>8)
		if known {
			l.Move(p.id, l.read)
			continue
		}
		p = placed{l.Add(l.read), r.entity()}
		l.placed[key], l.keys[p.id], l.solids[p.entity] = p, key, p.id
	}
}

// Step returns the function for the step of an input or a controller.
func Step[I, S any](run func(*collision.Level, *S, I, float64)) Function {
	return Function{step: func(h *Host, level *collision.Level, dt float64, r *reader) []byte {
		var state S
		var input I
		read(r, &state)
		read(r, &input)
		if !h.guard(func() { run(level, &state, input, dt) }) {
			return []byte{0}
		}
		h.reply = write(append(h.reply[:0], 1), &state)
		return h.reply
	}}
}
