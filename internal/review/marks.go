package review

import (
	"fmt"
	"math"
	"net/url"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/inspector"
	"github.com/umpire/umpire/internal/outline"
	"github.com/umpire/umpire/internal/plan"
	"github.com/umpire/umpire/internal/recording"
	"github.com/umpire/umpire/internal/track"
)

// An answer's size does not depend on how many marks a file has: the time bar has bins, and the table has pages.
const bins, pageSize = 400, 50

// marks answers with the marks of "user" and "rule", and with "excused" those too. Kicks and bans are of every rule.
// The page is the one that has the mark whose id is "mark", or else the mark nearest to the tick "near", or else the
// mark at the place "at" among those found, or else the last refusal before the first kick or ban. That one is chosen.
func (o *opened) marks(query url.Values) (any, error) {
	x := o.index
	whom, rule, withExcused := query.Get("user"), query.Get("rule"), query.Get("excused") != ""
	userNumber, ruleNumber := x.texts[whom], x.texts[rule]
	var found []int
	bar := make([]tally, bins)
	for id, e := range x.entries {
		if whom != "" && e.user != userNumber || rule != "" && e.class < kicked && e.rule != ruleNumber || e.class == excused && !withExcused {
			continue
		}
		found = append(found, id)
		tick := min(max(e.tick, o.First), o.Last)
		bar[(tick-o.First)*bins/(o.Last-o.First+1)][e.class] += int(e.count)
	}
	chosen := x.choose(found, query)
	start := chosen - chosen%pageSize
	rows, err := o.rows(found[start:min(start+pageSize, len(found))])
	return object{"bar": bar, "found": len(found), "start": start, "chosen": chosen, "marks": rows}, err
}

// choose returns a place in found, or 0 if that is empty.
func (x *index) choose(found []int, query url.Values) int {
	last := max(len(found)-1, 0)
	if id, given := number(query, "mark"); given {
		at, _ := slices.BinarySearch(found, int(id))
		return min(at, last)
	}
	if tick, given := number(query, "near"); given {
		best, least := 0, uint64(math.MaxUint64)
		for at, id := range found {
			other := x.entries[id].tick
			if gap := max(other, tick) - min(other, tick); gap < least {
				best, least = at, gap
			}
		}
		return best
	}
	if at, given := number(query, "at"); given {
		return min(int(at), last)
	}
	end := slices.IndexFunc(found, func(id int) bool { return x.entries[id].class >= kicked })
	for at := end - 1; at >= 0; at-- {
		if e := x.entries[found[at]]; e.class == refused && e.user == x.entries[found[end]].user {
			return at
		}
	}
	return max(end, 0)
}

func (o *opened) rows(ids []int) ([]object, error) {
	rows := []object{}
	var block []track.Mark
	read := int32(-1)
	for _, id := range ids {
		e := o.index.entries[id]
		if e.block != read {
			var err error
			block, err = o.MarksIn(o.Entries(recording.Marks)[e.block])
			if err != nil {
				return nil, err
			}
			read = e.block
		}
		if int(e.place) >= len(block) {
			return nil, fmt.Errorf("%w: it has changed since it was opened", recording.ErrDamaged)
		}
		rows = append(rows, o.row(id, block[e.place]))
	}
	return rows, nil
}

func (o *opened) row(id int, m track.Mark) object {
	row := object{
		"id": id, "tick": m.Tick, "class": classNames[classOf(m)%classes], "detail": m.Detail,
		"player": ecs.FromBits(m.Player).String(), "user": m.User, "name": outline.Clip(m.Name),
	}
	if m.Kind == track.Ban {
		row["seconds"] = m.Allowed
	}
	if m.Kind != track.Refusal {
		return row
	}
	row["rule"], row["entity"], row["drawn"], row["unlisted"] = outline.Clip(m.Rule), ecs.FromBits(m.Entity).String(), m.Drawn, m.Unlisted
	if m.Claimed != 0 || m.Allowed != 0 {
		row["claimed"], row["allowed"] = inspector.Amounts(m.Claimed, m.Allowed)
	}
	if m.From != nil && m.ClaimedAt != nil && m.AllowedAt != nil {
		row["move"] = object{"from": o.spot(*m.From), "claimed": o.spot(*m.ClaimedAt), "allowed": o.spot(*m.AllowedAt)}
	}
	return row
}

// A spot is a place on the map, with its own coordinates as text.
type spot struct {
	plan.Eye
	Text string `json:"text"`
}

func (o *opened) spot(p [3]float64) spot {
	// A claim may be any number, and the map must still point its way.
	shrink := 1e9 / max(math.Abs(p[0]), math.Abs(p[1]), math.Abs(p[2]), 1e9)
	s := spot{Eye: o.down().Eye(r3.Scale(shrink, r3.Vec{X: p[0], Y: p[1], Z: p[2]}), 0), Text: coordinate(p[0]) + ", " + coordinate(p[1])}
	if o.Outline.Flat == nil {
		s.Text += ", " + coordinate(p[2])
	}
	return s
}

func coordinate(x float64) string {
	if math.Abs(x) >= 1e9 {
		return fmt.Sprintf("%.3g", x)
	}
	return fmt.Sprintf("%.3f", rounded(x))
}

// rounded keeps three decimals, and no sign on a zero.
func rounded(x float64) float64 {
	if math.Abs(x) < 0.0005 {
		return 0
	}
	return math.Round(x*1000) / 1000
}
