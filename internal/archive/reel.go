package archive

import (
	"slices"
	"sync"

	"github.com/umpire/umpire/internal/recording"
)

// A reel is what a room holds in memory, compressed: enough to begin a file at any time.
// The writer's goroutine changes it and reads it freely. Others call only appendFile.
type reel struct {
	mu      sync.Mutex
	lasting []byte   // the outline and the level, from seconds that have left the window
	past    []byte   // the opening and the inputs, likewise
	partial bool     // past was let go, so no later file can be run again
	window  []second // from the room's start, or from a key frame
	first   uint64   // how many seconds have left the window
	tick    uint64   // the newest
	bytes   int
}

// A second is the blocks of one cut.
type second struct {
	blocks []packed
	keyed  bool
	key    uint64 // the tick of its first key frame
}

type packed struct {
	kind  recording.Kind
	last  uint64
	bytes []byte
}

func (p packed) input() bool {
	return p.kind == recording.Opening || p.kind == recording.Snapshot || p.kind == recording.Inputs
}

func (p packed) lasting() bool { return p.kind == recording.Outline || p.kind == recording.Level }

func (r *reel) add(blocks []recording.Block) {
	var s second
	for _, b := range blocks {
		s.blocks = append(s.blocks, packed{b.Kind, b.Last, slices.Clone(recording.AppendBlock(nil, b))}) // without the spare capacity
		if b.Kind == recording.KeyFrame && !s.keyed {
			s.keyed, s.key = true, b.First
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, p := range s.blocks {
		r.bytes += len(p.bytes)
		r.tick = max(r.tick, p.last)
	}
	r.window = append(r.window, s)
}

// trim has the window begin at the newest key frame that is at least span ticks old.
func (r *reel) trim(span uint64) {
	gone := 0
	for i, s := range r.window {
		if s.keyed && s.key+span > r.tick {
			break
		}
		if s.keyed {
			gone = i
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, s := range r.window[:gone] {
		for _, p := range s.blocks {
			switch {
			case p.lasting():
				r.lasting = append(r.lasting, p.bytes...)
			case p.input() && !r.partial:
				r.past = append(r.past, p.bytes...)
			default:
				r.bytes -= len(p.bytes)
			}
		}
	}
	r.window, r.first = slices.Delete(r.window, 0, gone), r.first+uint64(gone)
}

func (r *reel) forgetPast() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.bytes -= len(r.past)
	r.past, r.partial = nil, true
}

func (r *reel) clear() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lasting, r.past, r.window, r.bytes = nil, nil, nil, 0
}

// appendFile appends all that follows a file's header. It has the inputs only if they are asked for, and go back to the room's start.
func (r *reel) appendFile(dst []byte, inputs bool) []byte {
	r.mu.Lock()
	defer r.mu.Unlock()
	inputs = inputs && !r.partial
	dst = append(dst, r.lasting...)
	if inputs {
		dst = append(dst, r.past...)
	}
	for i, s := range r.window {
		dst = s.append(dst, func(p packed) bool {
			if p.input() {
				return inputs
			}
			leadsUpToKey := i == 0 && r.first > 0 && p.kind != recording.KeyFrame && p.last <= s.key
			return p.lasting() || !leadsUpToKey
		})
	}
	return dst
}

// appendSince appends the seconds that follow a number of them.
func (r *reel) appendSince(dst []byte, written uint64) []byte {
	for _, s := range r.window[written-r.first:] {
		dst = s.append(dst, func(packed) bool { return true })
	}
	return dst
}

func (s second) append(dst []byte, wanted func(packed) bool) []byte {
	last := -1
	for _, p := range s.blocks {
		if wanted(p) {
			last, dst = len(dst), append(dst, p.bytes...)
		}
	}
	if last >= 0 {
		recording.EndSecond(dst[last:])
	}
	return dst
}
