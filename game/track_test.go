package game_test

import (
	"math"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/recording"
	"github.com/umpire/umpire/internal/track"
)

func TestARecordingMarksARefusedMoveAndABan(t *testing.T) {
	for _, flat := range []game.Flat{{}, {Unit: 16, YDown: true}} {
		unit := max(flat.Unit, 1)
		room := gametest.Open(t, game.Type{Name: "arena", Flat: flat}, gametest.WithRecording())
		c := room.Join(gametest.As("eve", nil))
		p := room.Game.Players()[0]
		body := p.Spawn(components.MayMove, ecs.With(components.At(2*unit, 3*unit, 0)), ecs.With(components.SpeedLimit{Max: 5 * unit}))
		room.Run(time.Second)
		c.Entity(body).Control().Position.X += 50 * unit
		room.Run(time.Second)
		p.Ban("speeding", time.Hour)
		room.Run(time.Second)

		path := filepath.Join(t.TempDir(), "match")
		room.SaveRecording(path)
		file, err := recording.OpenFile(path)
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		r, err := track.Open(file)
		if err != nil {
			t.Fatal(err)
		}
		marks, _ := r.Marks(0, r.Last)
		find := func(kind string) track.Mark {
			i := slices.IndexFunc(marks, func(m track.Mark) bool { return m.Kind == kind && m.User == "eve" })
			if i < 0 {
				t.Fatalf("no mark is of the kind %q: %+v", kind, marks)
			}
			return marks[i]
		}
		near := func(place *[3]float64, x, within float64) bool {
			return place != nil && math.Abs(place[0]/unit-x) < within && math.Abs(place[1]/unit-3) < 0.01
		}
		m := find(track.Refusal)
		if m.Rule != "speed" || m.Entity != body.Bits() || !near(m.From, 2, 0.01) || !near(m.ClaimedAt, 52, 0.01) || !near(m.AllowedAt, 2+m.Allowed/unit, 0.01) {
			t.Errorf("%+v: from %v, claimed %v, allowed %v", m, m.From, m.ClaimedAt, m.AllowedAt)
		}
		if m.Drawn >= m.Tick || m.Drawn < m.Tick-12 {
			t.Errorf("at tick %d the client was drawing %d", m.Tick, m.Drawn)
		}
		if ban, left := find(track.Ban), find(track.Left); ban.Allowed != 3600 || left.Rule != "banned" || left.Detail != "speeding" {
			t.Errorf("the ban is %+v, and the leaving %+v", ban, left)
		}
	}
}
