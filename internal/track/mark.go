package track

import (
	"encoding/json"
	"math"

	"github.com/umpire/umpire/internal/grapheme"
	"github.com/umpire/umpire/internal/recording"
)

// The kinds of mark. Readers pass over those that they do not know.
const (
	Seated  = "seated" // as a player joins, and again after each key frame
	Left    = "left"   // Rule is the name of the close code, and Detail the reason
	Refusal = "refusal"
	Ban     = "ban"    // Detail is the reason, and Allowed the seconds, or 0 for ever
	Opened  = "opened" // the game lets a part be watched
)

const (
	// maxRefusals is how many of one player's refusals a second lists, and separately how many that are excused.
	maxRefusals = 20
	maxDetail   = 512 // bytes
)

// A Mark is a moment of note. It names entities by their bits.
type Mark struct {
	Tick uint64 `json:"tick"`
	Kind string `json:"kind"`

	Player    uint64 `json:"player,omitempty"`
	User      string `json:"user,omitempty"`
	Name      string `json:"name,omitempty"`
	Bot       bool   `json:"bot,omitempty"`
	Spectator bool   `json:"spectator,omitempty"`

	Entity  uint64  `json:"entity,omitempty"`
	Rule    string  `json:"rule,omitempty"`
	Detail  string  `json:"detail,omitempty"`
	Claimed float64 `json:"claimed,omitempty"`
	Allowed float64 `json:"allowed,omitempty"`
	Excused bool    `json:"excused,omitempty"`
	// Of a refused move: where the entity was, where its owner said that it went, and where the room put it.
	From      *[3]float64 `json:"from,omitempty"`
	ClaimedAt *[3]float64 `json:"claimedAt,omitempty"`
	AllowedAt *[3]float64 `json:"allowedAt,omitempty"`
	// Drawn is the tick that the player's client last said it was drawing.
	Drawn uint64 `json:"drawn,omitempty"`
	// Unlisted counts the player's further refusals in that second.
	Unlisted int `json:"unlisted,omitempty"`

	Part *Part `json:"part,omitempty"`
}

// marks are those since the last cut.
type marks struct {
	list    []Mark
	refused map[offender]tally
}

type offender struct {
	player  uint64
	excused bool
}

type tally struct{ count, last int }

func (ms *marks) add(m Mark) {
	if m.Kind == Refusal {
		who := offender{m.Player, m.Excused}
		t := ms.refused[who]
		if t.count == maxRefusals {
			ms.list[t.last].Unlisted++
			return
		}
		if ms.refused == nil {
			ms.refused = map[offender]tally{}
		}
		ms.refused[who] = tally{t.count + 1, len(ms.list)}
	}
	m.Detail, m.Claimed, m.Allowed = grapheme.Cut(m.Detail, maxDetail), finite(m.Claimed), finite(m.Allowed)
	for _, place := range []*[3]float64{m.From, m.ClaimedAt, m.AllowedAt} {
		if place != nil {
			*place = [3]float64{finite(place[0]), finite(place[1]), finite(place[2])}
		}
	}
	ms.list = append(ms.list, m)
}

// finite returns the nearest number that JSON has.
func finite(f float64) float64 {
	if math.IsNaN(f) {
		return 0
	}
	return max(min(f, math.MaxFloat64), -math.MaxFloat64)
}

func (ms *marks) cut(emit func(recording.Block)) {
	if len(ms.list) == 0 {
		return
	}
	data, _ := json.Marshal(ms.list) // plain data with finite numbers, which cannot fail
	emit(recording.Block{Kind: recording.Marks, First: ms.list[0].Tick, Last: ms.list[len(ms.list)-1].Tick, Data: data})
	clear(ms.list)
	clear(ms.refused)
	ms.list = ms.list[:0]
}
