package umpire_test

import (
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/servertest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestWrongSettingsAreNamed(t *testing.T) {
	duel := servertest.NewStage("duel", 2).Type
	for name, config := range map[string]umpire.Config{
		"Config.DrainTimeout is 30ns":         {DrainTimeout: 30},
		"Config.EmptyRoomTimeout is -1s":      {EmptyRoomTimeout: -time.Second},
		"Config.Limits.Rooms is -1":           {Limits: umpire.Limits{Rooms: -1}},
		"Config.Limits.MessageBytes is 64":    {Limits: umpire.Limits{MessageBytes: 64}},
		`Config.Proxies has "nginx"`:          {Proxies: []string{"nginx"}},
		"Config.Origins":                      {Origins: []string{"https://game.example/play"}},
		`Config.PublicURL is "host:8080"`:     {PublicURL: "host:8080"},
		`Config.PublicURL is "one/umpire"`:    {PublicURL: "one/umpire"},
		`Config.PublicURL is "//host/umpire"`: {PublicURL: "//host/umpire"},
		`Config.Prefix is "https://host/x"`:   {Prefix: "https://host/x"},
		"Directory needs Config.PublicURL,":   {Directory: directory.Share(new(directory.Memory))},
	} {
		if _, err := umpire.NewServer(config, duel); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("got %v, want %s", err, name)
		}
	}
	for name, types := range map[string][]game.Type{
		"1 to 64 letters": {servertest.NewStage(strings.Repeat("x", 65), 2).Type},
		"at least one":    nil,
		`the Name "duel"`: {duel, duel},
		"MaxPlayers":      {servertest.NewStage("duel", -1).Type},
	} {
		if _, err := umpire.NewServer(umpire.Config{}, types...); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("got %v, want %s", err, name)
		}
	}
}
