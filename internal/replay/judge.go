package replay

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/digest"
	"github.com/umpire/umpire/internal/recording"
	"github.com/umpire/umpire/internal/track"
)

// maxListed bounds the further fields that a Difference names.
const maxListed = 5

// A Difference is the first thing in which a replay is not its recording.
type Difference struct {
	Tick   uint64
	Entity ecs.Entity // zero if it is not one entity's
	Field  string     // "" if the file cannot tell
	Detail string     // a line for each further thing that is known
}

func (d *Difference) Error() string {
	text := fmt.Sprintf("the replay differs at tick %d", d.Tick)
	if !d.Entity.IsZero() {
		text += fmt.Sprintf(", entity %v", d.Entity)
	}
	if d.Field != "" {
		text += ", field " + d.Field
	}
	return text + strings.ReplaceAll(d.Detail, "\n", "\n  ")
}

func (d *Difference) add(format string, args ...any) { d.Detail += "\n" + fmt.Sprintf(format, args...) }

// A judge compares a replay with its file in two ways. Digests cover the whole world after most ticks, and
// know no values. The state layer has what was replicated at each sync, and events, and has the values.
type judge struct {
	watched
	// Difference is the first so far, or nil. Until Settled, the rest of its second may bring an earlier one, or its values.
	Difference *Difference
	Settled    bool
	// Digests counts those that were compared, and Trail sums up the replay's own.
	Digests int
	Trail   uint64

	file          *recording.File
	recorded      digest.Log
	alike         uint64 // the tick of the last digest that was
	lastCut       uint64
	recordedPanic *uint64

	lasting, recent []recording.Block // the replay's outline and level, and its other blocks since a key frame
}

func newJudge(file *recording.File) judge { return judge{watched: newWatched(file.ID), file: file} }

func (j *judge) judgeDigest(r record) error {
	if err := j.recorded.Read(r.data); err != nil || j.Settled || j.world == nil {
		return err
	}
	j.taker.Take(j.world, j.sources)
	j.Trail = j.Trail*31 + uint64(j.taker.Sum)
	j.Digests++
	switch {
	case j.Difference != nil:
	case j.tick() != r.number:
		j.Difference = &Difference{Tick: j.tick()}
		j.Difference.add("the replayed room closed then, and the recorded one went on")
	case j.taker.Sum != j.recorded.Sum:
		j.Difference = j.nameChanges(digest.Compare(&j.recorded.Digest, &j.taker.Digest))
	default:
		j.alike = r.number
	}
	return nil
}

func (j *judge) nameChanges(changes []digest.Change) *Difference {
	d := &Difference{Tick: j.tick()}
	if len(changes) > 0 {
		first := changes[0]
		d.Entity, d.Field = first.Entity, first.Field
		switch {
		case first.Missing:
			d.add("only the recording has it")
		case first.Added:
			d.add("only the replay has it")
		case first.Entity.IsZero():
			d.add("the room has drawn more or fewer random numbers")
		}
	}
	if len(changes) > 1 {
		var others []string
		for _, c := range changes[1:min(len(changes), 1+maxListed)] {
			others = append(others, strings.TrimPrefix(fmt.Sprint(c.Entity, " ", c.Field), "none "))
		}
		d.add("%d more differ then: %s", len(changes)-1, strings.Join(others, ", "))
	}
	if j.alike+1 < d.Tick && j.Digests > 1 {
		d.add("the checksum before it, at tick %d, was the same", j.alike)
	}
	return d
}

func (j *judge) judgeCut(r record) error {
	keyFrame := r.number == 1
	blocks, sums := j.cutLayers(nil, keyFrame, func(data []byte) []byte { return data })
	if j.Settled {
		return nil
	}
	for _, b := range blocks {
		if b.Kind == recording.Outline || b.Kind == recording.Level {
			j.lasting = append(j.lasting, b)
		} else {
			j.recent = append(j.recent, b)
		}
	}
	var err error
	if !bytes.Equal(sums.bytes(), r.data) {
		err = j.compareLayers()
	}
	j.Settled, j.lastCut = j.Difference != nil, j.tick()
	if keyFrame {
		j.recent = slices.DeleteFunc(j.recent, func(b recording.Block) bool { return b.Kind != recording.KeyFrame })
		j.recent = j.recent[max(len(j.recent)-1, 0):]
	}
	return err
}

// compareLayers finds out why a second's state layer has other bytes. A slot that was only added or renumbered is no difference.
func (j *judge) compareLayers() error {
	if len(j.file.Entries(recording.KeyFrame)) == 0 || j.file.First > j.tick() {
		if j.Difference == nil {
			j.Difference = &Difference{Tick: j.tick()}
			j.Difference.add("what was sent or refused since tick %d is not the same; the file's values begin at tick %d", j.lastCut, j.file.First)
		}
		return nil
	}
	replayed, err := recording.OpenBytes(recording.AppendSecond(recording.AppendHeader(nil, j.file.Header), slices.Concat(j.lasting, j.recent)...))
	if err != nil {
		return err
	}
	state, stateErr := track.Compare(j.file, replayed)
	mark, marksErr := j.compareMarks(replayed)
	if state != nil {
		d := &Difference{Tick: state.Tick, Entity: state.Entity, Field: state.Field}
		d.add("recorded %s, replayed %s", state.Recorded, state.Replayed)
		j.weigh(d, state.String())
	}
	if mark != nil {
		j.weigh(mark, fmt.Sprintf("tick %d, %s:%s", mark.Tick, mark.Field, strings.ReplaceAll(mark.Detail, "\n", " ")))
	}
	return cmp.Or(stateErr, marksErr)
}

// weigh takes a difference that has values for the first, or else tells of it after the first.
func (j *judge) weigh(d *Difference, summary string) {
	switch first := j.Difference; {
	case first == nil || d.Tick < first.Tick || d.Tick == first.Tick && first.Field == "":
		j.Difference = d
	case d.Tick == first.Tick && d.Entity == first.Entity && d.Field == first.Field:
		first.Detail = d.Detail + first.Detail
	default:
		first.add("it shows at %s", summary)
	}
}

func (j *judge) compareMarks(replayed *recording.File) (*Difference, error) {
	var marks [2][]track.Mark
	for i, file := range []*recording.File{j.file, replayed} {
		r, err := track.Open(file)
		if errors.Is(err, track.ErrEmpty) {
			return nil, nil
		}
		if err == nil {
			marks[i], err = r.Marks(max(j.lastCut, j.file.First)+1, j.tick())
		}
		if err != nil {
			return nil, err
		}
		marks[i] = slices.DeleteFunc(marks[i], func(m track.Mark) bool { return m.Kind == track.Seated }) // the state has who is there
	}
	for i := range max(len(marks[0]), len(marks[1])) {
		var pair [2]*track.Mark
		var first *track.Mark
		for side := range pair {
			if i < len(marks[side]) {
				pair[side] = &marks[side][i]
				if first == nil || pair[side].Tick < first.Tick {
					first = pair[side]
				}
			}
		}
		if !reflect.DeepEqual(pair[0], pair[1]) {
			d := &Difference{Tick: first.Tick, Entity: ecs.FromBits(first.Player), Field: first.Kind}
			d.add("recorded %s, replayed %s", markText(pair[0], first.Tick), markText(pair[1], first.Tick))
			return d, nil
		}
	}
	return nil, nil
}

func markText(m *track.Mark, tick uint64) string {
	if m == nil || m.Tick != tick {
		return "nothing"
	}
	return string(encode(m))
}

// judgePanic ends the comparison. A panic comes before whatever it left undone.
func (j *judge) judgePanic(replayed *Panic) {
	j.Settled = true
	d := &Difference{Field: "panic"}
	switch recorded := j.recordedPanic; {
	case replayed != nil && (recorded == nil || *recorded != replayed.Tick):
		d.Tick = replayed.Tick
		d.add("the replayed room panicked, and the recorded one did not")
	case recorded != nil && replayed == nil:
		d.Tick = *recorded
		d.add("the recorded room panicked, and the replayed one did not: the fault is mended, or was in slow work or a posted function")
	default:
		return
	}
	if j.Difference == nil || d.Tick <= j.Difference.Tick {
		j.Difference = d
	}
}
