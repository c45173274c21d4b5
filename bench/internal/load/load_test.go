//go:build unix

package load

import (
	"maps"
	"math"
	"testing"
	"time"

	"github.com/umpire/umpire/bench/internal/workload"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

func TestAWrongStateIsNotVerified(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "still", Precision: workload.Precision})
	pose, at := workload.Pose{X: 3, Z: -4, Yaw: 6.28}, components.Transform{}
	pose.Place(&at)
	e := room.Game.Spawn(ecs.With(at)).Bits()
	client, truth := room.Join().Client, map[uint64]workload.Pose{e: pose}

	for name, c := range map[string]struct {
		change map[uint64]workload.Pose
		radius float64
		right  bool
	}{
		"the truth":             {right: true},
		"across a whole turn":   {change: map[uint64]workload.Pose{e: {X: 3, Z: -4, Yaw: 0.001}}, right: true},
		"2 cm off":              {change: map[uint64]workload.Pose{e: {X: 3.02, Z: -4, Yaw: 6.28}}},
		"2 degrees off":         {change: map[uint64]workload.Pose{e: {X: 3, Z: -4, Yaw: 6.28 - math.Pi/90}}},
		"one is missing":        {change: map[uint64]workload.Pose{e + 50: {X: 20}}},
		"a near one is missing": {change: map[uint64]workload.Pose{e + 50: {X: 20}}, radius: 21},
		"a far one need not be": {change: map[uint64]workload.Pose{e + 50: {X: 20}}, radius: 19, right: true},
	} {
		claimed := maps.Clone(truth)
		maps.Copy(claimed, c.change)
		if v := verify(client, claimed, workload.Pose{}, c.radius); (v.fault == nil) != c.right {
			t.Errorf("%s: the fault is %v", name, v.fault)
		}
	}
	if verify(client, nil, workload.Pose{}, 0).fault == nil {
		t.Error("an entity that should not be there passed")
	}
}

func TestASmallWorldPlaysOverSockets(t *testing.T) {
	r, err := Run(workload.World(4), Options{Duration: time.Second})
	if err != nil || !r.Verified {
		t.Fatal(err, r.Fault)
	}
	if r.Updates == 0 || r.BytesPerEntity == 0 || r.PeakRSS == 0 || r.InView < 20 || r.InView > 44 {
		t.Errorf("got %+v", r)
	}
}
