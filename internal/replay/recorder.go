package replay

import (
	"encoding/binary"
	"hash/crc32"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/digest"
	"github.com/umpire/umpire/internal/grapheme"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/recording"
)

const (
	// keyFrameCuts is how many cuts there are from one key frame to the next.
	keyFrameCuts = 10
	// cutBytes of inputs are cut at once, though their second is not over.
	cutBytes = 4 << 20
	// digestWork is what digests may cost a tick, in the units of digest.Taker.Work. A world that needs more gets one every few ticks.
	digestWork = 64
	maxNotes   = 32
	maxReason  = 200 // bytes
)

// Binary describes this program, as far as that bears on a replay's arithmetic and code.
var Binary = sync.OnceValue(func() string {
	words := []string{runtime.Version(), runtime.GOARCH}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, s := range info.Settings {
			if s.Key == "GO"+strings.ToUpper(runtime.GOARCH) || s.Key == "vcs.revision" {
				words = append(words, s.Value)
			}
		}
	}
	return strings.Join(words, " ")
})

// HeaderOf returns the header of a new recording of a room.
func HeaderOf(kind *host.Type, config host.Config) recording.Header {
	return recording.Header{
		ID: recording.NewID(), Room: config.ID, Name: config.Name, Type: kind.Name, Version: kind.Version,
		TickRate: kind.TickRate, FramesPerSync: kind.FramesPerSync, Started: time.Now().UTC(), Build: kind.Build(), Binary: Binary(),
	}
}

// watched is what a room shows to whoever records or replays it.
type watched struct {
	id      string
	layers  []recording.Layer
	world   *ecs.World
	tick    func() uint64
	sources []*rand.ChaCha8
	taker   *digest.Taker
}

func newWatched(id string) watched {
	return watched{id: id, tick: func() uint64 { return 0 }, taker: digest.NewTaker()}
}

func (w *watched) ID() string                                 { return w.id }
func (w *watched) Attach(layer recording.Layer)               { w.layers = append(w.layers, layer) }
func (w *watched) Watch(world *ecs.World, tick func() uint64) { w.world, w.tick = world, tick }

// layerSums are checksums of one cut's state, and of its marks.
type layerSums [2]uint32

// cutLayers appends copies of the layers' blocks.
func (w *watched) cutLayers(blocks []recording.Block, keyFrame bool, scrub func([]byte) []byte) ([]recording.Block, layerSums) {
	var sums layerSums
	for _, layer := range w.layers {
		layer.Cut(keyFrame, func(b recording.Block) {
			b.Data = slices.Clone(b.Data)
			switch b.Kind {
			case recording.KeyFrame, recording.State:
				sums[0] = crc32.Update(sums[0], crc32.IEEETable, scrub(b.Data))
			case recording.Marks:
				sums[1] = crc32.Update(sums[1], crc32.IEEETable, scrub(b.Data))
			}
			blocks = append(blocks, b)
		})
	}
	return blocks, sums
}

func (s layerSums) bytes() []byte {
	return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, s[0]), s[1])
}

// A Recorder records one room. The room's goroutine uses it, unless a method says otherwise. A nil one records nothing.
type Recorder struct {
	watched
	sink       recording.Sink
	tickRate   uint64
	replyBytes int
	secrets    secrets
	noted      map[string]bool
	notes      []string // that wait for the turn's end

	opening []recording.Block // until the first cut
	inputs  []byte            // since the last
	first   uint64            // and the tick of that
	cuts    int
	turn    uint64 // rises with each

	digests    digest.Log
	nextDigest uint64 // a tick
	scratch    []byte

	publishes, admissions asking

	keep     atomic.Pointer[string] // a reason, until the next cut
	panicked atomic.Bool

	// A closed room's loan runs the game's code on another goroutine.
	closed bool
	last   sync.Mutex // held by that, and by Finish
}

// NewRecorder returns a recorder that writes to a sink, which has the header.
func NewRecorder(h recording.Header, sink recording.Sink) *Recorder {
	r := &Recorder{watched: newWatched(h.ID), sink: sink, tickRate: uint64(h.TickRate), noted: map[string]bool{}}
	r.secrets = newSecrets(r.note)
	r.taker.Mask = r.secrets.scrubText
	return r
}

// Open is kind.Open, for a room whose every input is to be logged.
func (r *Recorder) Open(kind *host.Type, config host.Config) host.Room {
	if r == nil {
		return kind.Open(config)
	}
	r.opening, r.replyBytes = r.describe(config), max(config.Limits.ReplyBytes, 1)
	r.begin(opOpen, 0, nil)
	room := &recorded{Room: kind.Open(r.intercept(config)), log: r}
	r.first = r.tick()
	for i := range r.opening {
		r.opening[i].First, r.opening[i].Last = r.first, r.first
	}
	r.cut(true)
	return room
}

func (r *Recorder) describe(c host.Config) []recording.Block {
	r.secrets.learnInvite(c.Invite)
	o := opening{
		ID: c.ID, Invite: c.Invite, URL: c.URL, Name: text(c.Name), Params: r.secrets.values(c.Params), Metadata: r.secrets.labels(c.Metadata),
		Private: c.Private, Limits: c.Limits, Ledger: c.Ledger != nil, Own: convert[string](c.Saves.Own), Game: convert[string](c.Saves.Game),
	}
	var blocks []recording.Block
	if c.Restore != nil {
		var data []byte
		o.Restore, data = r.secrets.restore(c.Restore)
		blocks = append(blocks, recording.Block{Kind: recording.Snapshot, Data: data})
	}
	return append(blocks, recording.Block{Kind: recording.Opening, Data: r.secrets.scrub(encode(o))})
}

// begin logs the start of a turn. That comes before the room acts, in case it panics.
func (r *Recorder) begin(o op, number uint64, data []byte) {
	if len(r.inputs) >= cutBytes {
		r.cut(false)
	}
	r.writeNotes()
	r.turn++
	r.write(o, number, data)
}

func (r *Recorder) write(o op, number uint64, data []byte) {
	r.inputs = record{o, number, data}.append(r.inputs)
}

func (r *Recorder) note(what string) {
	if !r.noted[what] && len(r.noted) < maxNotes {
		r.noted[what], r.notes = true, append(r.notes, what)
	}
}

func (r *Recorder) writeNotes() {
	for _, what := range r.notes {
		r.write(opNote, 0, []byte(what))
	}
	r.notes = nil
}

// An asking is one of the questions that a room puts again and again, such as whether a link has a message.
// Only answers that are news are logged, each with how often in its turn there had been none.
type asking struct{ turn, quiet uint64 }

func (r *Recorder) noNews(a *asking) {
	if a.turn != r.turn {
		*a = asking{turn: r.turn}
	}
	a.quiet++
}

func (r *Recorder) news(a *asking, o op, number uint64, data []byte) {
	if a.turn == r.turn && a.quiet > 0 {
		r.write(opAfter, a.quiet, nil)
	}
	a.quiet = 0
	r.write(o, number, data)
}

// stepped follows each step that leaves the room open.
func (r *Recorder) stepped() {
	tick := r.tick()
	if tick >= r.nextDigest && r.world != nil {
		r.taker.Take(r.world, r.sources)
		r.scratch = r.digests.Append(r.scratch[:0], &r.taker.Digest)
		r.write(opDigest, tick, r.scratch)
		r.nextDigest = tick + 1 + uint64(r.taker.Work/digestWork)
	}
	if tick >= r.first+r.tickRate {
		r.cut(r.cuts%keyFrameCuts == 0)
	}
}

func (r *Recorder) cut(keyFrame bool) {
	blocks, sums := r.cutLayers(r.opening, keyFrame, r.secrets.scrub)
	r.write(opCut, flag(keyFrame), sums.bytes())
	tick := r.tick()
	r.sink.Write(append(blocks, recording.Block{Kind: recording.Inputs, First: r.first, Last: tick, Data: r.secrets.scrub(slices.Clone(r.inputs))}))
	r.opening, r.inputs, r.first = nil, r.inputs[:0], tick
	if cap(r.inputs) > cutBytes {
		r.inputs = nil
	}
	r.cuts++
	if reason := r.keep.Swap(nil); reason != nil {
		r.sink.Keep(r.secrets.scrubText(*reason))
	}
}

func flag(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

// Keep implements host.Recorder. Any goroutine may call it. Of one second's reasons, the first counts.
func (r *Recorder) Keep(reason string) {
	if r != nil {
		r.keep.CompareAndSwap(nil, new(grapheme.Cut(reason, maxReason)))
	}
}

// Mask implements host.Recorder.
func (r *Recorder) Mask(data []byte) []byte {
	if nextInvite(&r.secrets, data) < 0 {
		return data
	}
	return r.secrets.scrub(slices.Clone(data))
}

// Seed implements host.Recorder.
func (r *Recorder) Seed(source *rand.ChaCha8) {
	state, _ := source.MarshalBinary() // it never fails
	r.sources = append(r.sources, source)
	r.write(opSeed, 0, state)
}

// Admits implements host.Recorder.
func (r *Recorder) Admits(verdict bool) bool {
	if verdict && r.secrets.hidden {
		r.news(&r.admissions, opAdmitted, 0, nil)
	} else {
		r.noNews(&r.admissions)
	}
	return verdict
}

// Flush cuts now, between two turns.
func (r *Recorder) Flush() {
	if r != nil && r.cuts > 0 {
		r.cut(false)
	}
}

// Panicked says that the room is failing. Any goroutine may call it.
func (r *Recorder) Panicked() {
	if r != nil {
		r.panicked.Store(true)
		r.keep.Store(new("a panic"))
	}
}

// Stuck ends the recording of a room that has hung, at its last whole second. Any goroutine may call it.
func (r *Recorder) Stuck() {
	if r != nil {
		r.sink.Keep("the room was stuck")
		r.sink.Close(recording.Ending{Reason: "the room was stuck"})
	}
}

// Finish writes what is left, once the room has closed.
func (r *Recorder) Finish(why *host.CloseError) {
	if r == nil {
		return
	}
	r.last.Lock()
	defer r.last.Unlock()
	if r.cuts > 0 {
		r.writeNotes()
		if r.panicked.Load() {
			r.write(opPanic, r.tick(), nil)
		}
		r.cut(false)
	}
	r.sink.Close(recording.Ending{Reason: r.secrets.scrubText(why.Reason)})
}
