package umpire_test

import (
	"math"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"go.uber.org/goleak"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/servertest"
	"github.com/umpire/umpire/level"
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

func TestAWrongFlatTypeIsNamed(t *testing.T) {
	for _, f := range []game.Flat{{YDown: true}, {Unit: -1}, {Unit: math.NaN()}, {Unit: 1e6}} {
		if _, err := umpire.NewServer(umpire.Config{}, game.Type{Name: "flat", Flat: f}); err == nil || !strings.Contains(err.Error(), "Flat.Unit") {
			t.Errorf("%+v gave the error %v", f, err)
		}
	}
	tiles := level.MustLoad(fstest.MapFS{"a.tmx": {Data: []byte(`<map orientation="orthogonal" width="1" height="1" tilewidth="32" tileheight="32"/>`)}}, "a.tmx")
	for _, f := range []game.Flat{{}, {Unit: 32, Side: true}} {
		if _, err := umpire.NewServer(umpire.Config{}, game.Type{Name: "flat", Flat: f, Level: tiles}); err == nil || !strings.Contains(err.Error(), "game.Flat{Unit: 32, YDown: true}") {
			t.Errorf("a Tiled map with %+v gave the error %v", f, err)
		}
	}
	mesh, _ := collision.NewHeightField(make([]float64, 4), 2, 1)
	kind := game.Type{Name: "flat", Flat: game.Flat{Unit: 16}, Level: level.New([]collision.Collider{{Mesh: mesh}})}
	if _, err := umpire.NewServer(umpire.Config{}, kind); err == nil || !strings.Contains(err.Error(), "has a mesh") {
		t.Errorf("a mesh gave the error %v", err)
	}
}
