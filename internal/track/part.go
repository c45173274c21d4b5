package track

import (
	"crypto/subtle"
	"fmt"
	"regexp"
	"slices"
	"strconv"
)

// A Part is a stretch of play that has ended, with who may watch it and what they are shown. game.Replay has the meanings.
type Part struct {
	Key       string   `json:"key"`
	From      Moment   `json:"from"`
	To        Moment   `json:"to"`
	Anyone    bool     `json:"anyone,omitempty"`
	Users     []string `json:"users,omitempty"`
	AnyPlayer bool     `json:"anyPlayer,omitempty"`
	Overview  bool     `json:"overview,omitempty"`
	Private   bool     `json:"private,omitempty"`
}

// A PartID names a part to a client. Only its key keeps one who knows of a room's first round from watching its second.
type PartID struct {
	Recording string
	Tick      uint64 // of the part's mark
	Key       string
}

var partID = regexp.MustCompile(`^([a-z0-9]{1,64})-([0-9]{1,12})-([0-9a-f]{32})$`)

func (id PartID) String() string { return fmt.Sprintf("%s-%d-%s", id.Recording, id.Tick, id.Key) }

// ParsePartID undoes String. What it accepts is letters and digits, and so no path.
func ParsePartID(text string) (id PartID, ok bool) {
	parts := partID.FindStringSubmatch(text)
	if parts == nil {
		return id, false
	}
	tick, _ := strconv.ParseUint(parts[2], 10, 64) // twelve digits fit
	return PartID{parts[1], tick, parts[3]}, true
}

// Part returns the part of an id, or nil, and the marks of those who had a seat during it.
func (r *Recording) Part(id PartID) (*Part, []Mark, error) {
	opens := func(m Mark) bool {
		return m.Kind == Opened && m.Part != nil && subtle.ConstantTimeCompare([]byte(m.Part.Key), []byte(id.Key)) == 1
	}
	marks, err := r.Marks(id.Tick, id.Tick)
	at := slices.IndexFunc(marks, opens)
	if at < 0 || marks[at].Part.To < At(r.First) {
		return nil, nil, err
	}
	part := marks[at].Part
	// Everyone who has a seat is marked again after each key frame.
	since := r.keyFrames()[r.keyFrameAt(part.From.Tick())].First
	marks, err = r.marks(since, id.Tick, func(m Mark) bool { return m.Kind == Seated || m.Kind == Left || opens(m) })
	if err != nil {
		return nil, nil, err
	}
	return part, roster(marks[:max(slices.IndexFunc(marks, opens), 0)], part.From.Tick()), nil
}

// Roster returns a mark for each player of the recording, in order of arrival and with the last name that they had.
func (r *Recording) Roster() ([]Mark, error) {
	marks, err := r.marks(0, r.Last, func(m Mark) bool { return m.Kind == Seated || m.Kind == Left })
	return roster(marks, 0), err
}

// roster leaves out those who had left by a tick.
func roster(marks []Mark, since uint64) (players []Mark) {
	places := map[uint64]int{}
	for _, m := range marks {
		if i, known := places[m.Player]; known {
			players[i] = m
		} else if m.Kind == Seated {
			places[m.Player], players = len(players), append(players, m)
		}
	}
	return slices.DeleteFunc(players, func(m Mark) bool { return m.Kind == Left && m.Tick <= since })
}
