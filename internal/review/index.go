package review

import (
	"cmp"
	"maps"

	"github.com/umpire/umpire/internal/outline"
	"github.com/umpire/umpire/internal/recording"
	"github.com/umpire/umpire/internal/track"
	"github.com/umpire/umpire/internal/wire"
)

// A class is what a mark means to an operator.
type class uint8

const (
	refused class = iota
	excused
	kicked
	banned
	classes // and that of a mark which is not shown
)

var classNames = [classes]string{"refused", "excused", "kicked", "banned"}

func classOf(m track.Mark) class {
	switch {
	case m.Kind == track.Refusal && m.Excused:
		return excused
	case m.Kind == track.Refusal:
		return refused
	case m.Kind == track.Ban, m.Kind == track.Left && m.Rule == wire.CloseName(wire.CloseBanned):
		return banned
	case m.Kind == track.Left && m.Rule == wire.CloseName(wire.CloseKicked):
		return kicked
	}
	return classes
}

// A tally counts marks by class, with the refusals that a flood left unlisted.
type tally [classes]int

func (t *tally) add(other tally) {
	for c, n := range other {
		t[c] += n
	}
}

// blamed reports whether it has more than excused refusals.
func (t tally) blamed() bool { return t[refused]+t[kicked]+t[banned] > 0 }

// A user is one account or guest, over all the seats that they had in a file.
type user struct {
	name  string // the last
	tally tally
}

// An entry is enough of a mark to filter it, count it and find it again.
type entry struct {
	tick         uint64
	user, rule   int32 // in the index's texts
	block, place int32
	count        int32
	class        class
}

// An index is what a file's marks say, as far as they have been read.
type index struct {
	blocks  int // that have been read
	problem string
	users   map[string]user
	banned  map[uint64]bool // seats, since a game's ban marks one twice

	// Only a detailed index has the rest.
	detailed bool
	entries  []entry           // in order of time
	texts    map[string]int32  // users and rules, from 1
	rules    map[string]int    // how often each refused
	names    map[uint64]string // of the seats
}

func newIndex(detailed bool) *index {
	x := &index{detailed: detailed, users: map[string]user{}, banned: map[uint64]bool{}}
	if detailed {
		x.texts, x.rules, x.names = map[string]int32{}, map[string]int{}, map[uint64]string{}
	}
	return x
}

// clone copies an index that is not detailed.
func (x *index) clone() *index {
	return &index{blocks: x.blocks, problem: x.problem, users: maps.Clone(x.users), banned: maps.Clone(x.banned)}
}

// extend reads the blocks that are new. It passes over a damaged one, since the rest are still evidence.
func (x *index) extend(r *track.Recording) {
	for blocks := r.Entries(recording.Marks); x.blocks < len(blocks); x.blocks++ {
		marks, err := r.MarksIn(blocks[x.blocks])
		if err != nil {
			x.problem = cmp.Or(x.problem, err.Error())
		}
		for place, m := range marks {
			if m.Player != 0 {
				x.add(m, place)
			}
		}
	}
}

func (x *index) add(m track.Mark, place int) {
	c, count := classOf(m), 1+min(max(m.Unlisted, 0), 1<<20)
	if c == banned && x.banned[m.Player] {
		c = classes
	}
	if c == banned {
		x.banned[m.Player] = true
	}
	u := x.users[m.User]
	u.name = cmp.Or(outline.Clip(m.Name), u.name)
	if c != classes {
		u.tally[c] += count
	}
	x.users[m.User] = u
	if !x.detailed {
		return
	}
	x.names[m.Player] = cmp.Or(u.name, outline.Clip(m.User))
	if c == classes {
		return
	}
	e := entry{tick: m.Tick, user: x.number(m.User), block: int32(x.blocks), place: int32(place), count: int32(count), class: c}
	if m.Kind == track.Refusal {
		e.rule = x.number(m.Rule)
		x.rules[m.Rule] += count
	}
	x.entries = append(x.entries, e)
}

func (x *index) number(text string) int32 {
	if x.texts[text] == 0 {
		x.texts[text] = int32(len(x.texts) + 1)
	}
	return x.texts[text]
}
