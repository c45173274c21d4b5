package rolling

import (
	"errors"
	"testing"
	"time"
)

func TestTheJudgeLeavesOutOnlyTheRoomsThatWereKilled(t *testing.T) {
	rooms := map[string]*history{}
	for _, id := range []string{"kept", "killed"} {
		h := &history{beats: map[uint32]bool{}, killed: id == "killed"}
		for _, r := range []report{{Beat: 1}, {Refusal: "speed"}, {Restored: true}, {Beat: 1}} {
			h.note(1, r)
		}
		rooms[id] = h
	}
	harmed := func(room string, pause time.Duration) *stint {
		return &stint{room: room, ended: errors.New("expired"), corrections: 2, missed: 4, pauses: []time.Duration{pause}}
	}
	got := judge(rooms, []*stint{harmed("kept", 300*time.Millisecond), harmed("killed", 8*time.Second)})
	if got.Err() == nil || got.Dropped != 1 || got.Blamed != 3 || got.EventsLost != 4 || got.RoomsDoubled != 2 || got.PauseP99 != 300 {
		t.Fatalf("the judge found %+v", got)
	}
}

func TestABotCountsBeatsThatAreMissingOrRepeated(t *testing.T) {
	var p player
	for _, number := range []uint32{7, 8, 11, 11, 12} {
		p.hear(nil, number)
	}
	if p.missed != 3 {
		t.Fatalf("it counted %d", p.missed)
	}
}
