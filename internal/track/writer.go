package track

import (
	"encoding/json"
	"slices"

	"gonum.org/v1/gonum/num/quat"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/recording"
	"github.com/umpire/umpire/internal/replica"
	"github.com/umpire/umpire/internal/wire"
)

// A Room is what a writer asks of the room that it follows.
type Room interface {
	// Tick returns the present tick, and Sync the tick and the early number of the sync that is being made.
	Tick() uint64
	Sync() (tick uint64, early uint16)
	// Seated returns the mark of a player who has a seat.
	Seated(player ecs.Entity) (m Mark, ok bool)
	// Level returns the bytes of the room's level, or nil.
	Level() []byte
}

// A Writer is the recording.Layer of one room's state. The room's goroutine uses it.
type Writer struct {
	// Mask gives what is to be written of a value. It comes before edits are found, since one could split a secret.
	Mask func(value []byte) []byte

	room       Room
	outline    *Outline
	parentSlot int
	described  bool // the outline and the level have been emitted

	shadows []shadow // by entity index
	synced  bool
	newest  Moment
	opening recording.Block // the first sync, which is a key frame, until it is emitted
	state   recording.Block // the syncs since the last cut
	marks   marks

	events   []byte       // since the last sync
	subjects []ecs.Entity // of those

	// Scratch.
	frame, edit []byte
	ids         []uint32
	passing     shadow
}

// NewWriter returns a writer, whose Sync must then be given each of the room's syncs.
func NewWriter(room Room, outline *Outline) *Writer {
	whole := func(value []byte) []byte { return value }
	return &Writer{Mask: whole, room: room, outline: outline, parentSlot: outline.SlotNamed(wire.ParentSlot), state: recording.Block{Kind: recording.State}}
}

// Newest returns the moment of the last sync, if there has been one.
func (w *Writer) Newest() (Moment, bool) { return w.newest, w.synced }

// Event notes an event for the next sync, with the indexes of the players who got it.
// Addressed says that the game chose those, and did not send it to all who could see its entity.
func (w *Writer) Event(event wire.Private, addressed bool, to []uint32) {
	kind := uint64(event.Index) << 1
	if addressed {
		kind |= 1
	}
	w.events = appendEntity(appendUint(append(w.events, opEvent), kind), event.Entity)
	w.events = appendBytes(appendIDs(w.events, to), event.Data)
	w.subjects = append(w.subjects, event.Entity)
}

// Sync writes a frame.
func (w *Writer) Sync(tap replica.Tap) {
	tick, early := w.room.Sync()
	b := w.appendEnded(w.frame[:0], tap)
	for _, r := range tap.Records() {
		b = w.appendLiving(b, tap, r)
	}
	for _, v := range tap.Viewers() {
		if v != nil {
			b = w.appendViewer(b, v)
		}
	}
	b = append(append(b, w.events...), opEnd)
	w.frame, w.events, w.subjects = b, w.events[:0], w.subjects[:0]

	w.newest = At(tick) | Moment(early)
	if !w.synced {
		w.synced = true
		w.opening = recording.Block{Kind: recording.KeyFrame, First: tick, Last: tick, Data: append(appendMoment(nil, 0, w.newest), b...)}
		return
	}
	if len(w.state.Data) == 0 {
		w.state.First, w.state.Last = tick, 0
	}
	w.state.Data = append(appendMoment(w.state.Data, w.state.Last, w.newest), b...)
	w.state.Last = tick
}

// appendMoment opens a frame. Its tick counts from that of the block's last frame, or from 0.
func appendMoment(dst []byte, after uint64, m Moment) []byte {
	return appendUint(appendUint(dst, m.Tick()-after), m.Early())
}

// living returns the shadow of an entity that the last frame had, or nil.
func (w *Writer) living(e ecs.Entity) *shadow {
	if i := e.Index(); i < len(w.shadows) && w.shadows[i].id == e {
		return &w.shadows[i]
	}
	return nil
}

// appendEnded appends the entities that have been destroyed, with their last state. One
// that came and went between two syncs is among them if an event was sent on it.
func (w *Writer) appendEnded(b []byte, tap replica.Tap) []byte {
	w.subjects = slices.DeleteFunc(w.subjects, func(e ecs.Entity) bool { return w.living(e) != nil || tap.Last(e) == nil })
	slices.SortFunc(w.subjects, byBits)
	for _, e := range slices.Compact(w.subjects) {
		w.passing.reset(e)
		b = w.appendEnd(b, tap, &w.passing)
	}
	for _, r := range tap.Gone() {
		if s := w.living(r.Entity()); s != nil {
			b = w.appendEnd(b, tap, s)
			s.reset(ecs.Entity{})
		}
	}
	return b
}

func (w *Writer) appendEnd(b []byte, tap replica.Tap, s *shadow) []byte {
	b = appendEntity(append(b, opEntity), s.id)
	p := tap.Last(s.id)
	if p == nil {
		return append(b, opDestroyed)
	}
	at, precision, carried := tap.Pose(p)
	if p.Placed {
		if at.Rotation == (quat.Number{}) {
			at.Rotation.Real = 1
		}
		b = s.setSteps(b, stepsOf(precision))
		b = s.setPose(b, opPose, s.steps.count(at.Position, at.Rotation))
	} else {
		b = s.setSteps(b, steps{})
	}
	for slot, value := range p.Values() {
		b = s.setValue(b, slot, w.Mask(value), &w.edit)
	}
	if carried {
		s.keep(w.parentSlot)
	}
	return append(s.setAudience(s.sweep(b), p.Owner, p.Team), opDestroyed)
}

func (w *Writer) appendLiving(b []byte, tap replica.Tap, r *replica.Record) []byte {
	e, track := r.Entity(), r.Track()
	s := w.living(e)
	if s != nil && tap.OnlyMoved(r) {
		if track == nil {
			return b
		}
		return s.setPose(b, opMove+e.Index(), s.steps.count(track.Position(), track.Rotation()))
	}

	start := len(b)
	b = appendEntity(append(b, opEntity), e)
	named, known := len(b), s != nil
	if !known {
		for len(w.shadows) <= e.Index() {
			w.shadows = append(w.shadows, shadow{})
		}
		s = &w.shadows[e.Index()]
		s.reset(e)
	}
	if track != nil {
		b = s.setSteps(b, stepsOf(track.Precision()))
		b = s.setPose(b, opPose, s.steps.count(track.Position(), track.Rotation()))
	} else {
		b = s.setSteps(b, steps{})
	}
	for slot, value := range r.Values() {
		b = s.setValue(b, slot, w.Mask(value), &w.edit)
	}
	w.ids = r.AppendGroups(w.ids[:0])
	owner, team := r.Audience()
	b = s.setAudience(s.setGroups(s.sweep(b), w.ids), owner, team)
	if known && len(b) == named {
		return b[:start]
	}
	return b
}

func (w *Writer) appendViewer(b []byte, v *replica.Viewer) []byte {
	s := w.living(v.Player())
	if s == nil {
		return b
	}
	w.ids = v.AppendGroups(w.ids[:0])
	if s.views && s.viewTeam == v.Team() && slices.Equal(s.view, w.ids) {
		return b
	}
	if !s.views {
		w.markSeated(s.id)
	}
	s.views, s.viewTeam, s.view = true, v.Team(), append(s.view[:0], w.ids...)
	return s.appendView(appendEntity(append(b, opEntity), s.id))
}

// Cut implements recording.Layer.
func (w *Writer) Cut(keyFrame bool, emit func(recording.Block)) {
	if !w.described {
		w.described = true
		outline, _ := json.Marshal(w.outline) // plain data, which cannot fail
		emit(recording.Block{Kind: recording.Outline, Data: outline})
		if level := w.room.Level(); level != nil {
			emit(recording.Block{Kind: recording.Level, Data: level})
		}
	}
	if w.opening.Data != nil {
		emit(w.opening)
		w.opening = recording.Block{}
	}
	if len(w.state.Data) > 0 {
		emit(w.state)
		w.state.Data = w.state.Data[:0]
	}
	w.marks.cut(emit)
	if keyFrame && w.synced {
		emit(w.keyFrame())
		w.MarkRoster() // for a file that begins here
	}
}

func (w *Writer) keyFrame() recording.Block {
	b := appendMoment(w.frame[:0], 0, w.newest)
	for i := range w.shadows {
		if s := &w.shadows[i]; !s.id.IsZero() {
			b = s.appendWhole(b, &w.passing)
		}
	}
	w.frame = append(b, opEnd)
	return recording.Block{Kind: recording.KeyFrame, First: w.newest.Tick(), Last: w.newest.Tick(), Data: w.frame}
}

// MarkRoster marks everyone who has a seat, by the name that they have now.
func (w *Writer) MarkRoster() {
	for i := range w.shadows {
		if w.shadows[i].views {
			w.markSeated(w.shadows[i].id)
		}
	}
}

func (w *Writer) markSeated(player ecs.Entity) {
	if m, ok := w.room.Seated(player); ok {
		w.Mark(m)
	}
}

// Mark notes something at the present tick.
func (w *Writer) Mark(m Mark) {
	m.Tick = w.room.Tick()
	w.marks.add(m)
}
