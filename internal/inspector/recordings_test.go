package inspector_test

import (
	"context"
	"path/filepath"
	"testing"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/servertest"
	"github.com/umpire/umpire/internal/wire"
)

func TestABanHoldsItsRecordingAndLeadsToItAfterARestart(t *testing.T) {
	for mode, last := range map[string]time.Duration{"whole": 0, "last minutes": time.Minute} {
		t.Run(mode, func(t *testing.T) {
			config := withAccounts
			config.Recording = umpire.Recording{Dir: t.TempDir(), Last: last}
			stage := namedStage(1)
			s := servertest.Serve(t, config, stage.Type)
			cheat, honest := s.Join(wire.Hello{Token: "mallory"}), s.Join(wire.Hello{Token: "ann"})
			stage.In(honest, func(r *game.Room) { r.KeepRecording("a report") })
			post(s, "bans/add", `{"user": "mallory", "reason": "speed", "forever": true}`, "200")
			cheat.WantClosed(wire.CloseBanned, "speed")
			honest.Leave()
			if err := servertest.Await(t, "the stop", s.ShutDown(context.Background())); err != nil {
				t.Fatal(err)
			}
			if notes, _ := filepath.Glob(filepath.Join(config.Recording.Dir, "*.held")); len(notes) != 1 {
				t.Errorf("the holds are %v", notes)
			}

			s = servertest.Serve(t, config, game.Type{Name: "another-build"})
			type files struct {
				Files []struct {
					Name, Room string
					Held       bool
					Tally      [4]int
				}
			}
			found := get[files](s, "recordings?user=mallory").Files
			if len(found) != 1 || found[0].Room != cheat.Room || !found[0].Held || found[0].Tally != [4]int{3: 1} {
				t.Fatalf("the banned player's files are %+v", found)
			}
			marks := get[struct {
				Marks []struct{ Class, User string }
			}](s, "recordings/"+found[0].Name+"/marks").Marks
			if len(marks) != 1 || marks[0].Class != "banned" || marks[0].User != "mallory" {
				t.Errorf("the marks are %+v", marks)
			}
			if others := get[files](s, "recordings?user=ann").Files; len(others) != 1 || others[0].Held {
				t.Errorf("the other player's files are %+v", others)
			}
		})
	}
}
