package main

import (
	"errors"
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/scripts"
)

func init() {
	register("others", "how a viewer on a bad link sees a runner, with and without extrapolation", runOthers)
}

const (
	othersSpeed = 8.0              // m/s
	othersStep  = othersSpeed / 60 // the runner's true step in a frame, in metres
)

type othersResult struct {
	Link         string     `json:"link"`
	RunnerLink   string     `json:"runner_link"`
	Seed         uint64     `json:"seed"`
	Seconds      float64    `json:"seconds"`
	Held         othersMode `json:"held"`
	Extrapolated othersMode `json:"extrapolated"`
}

type othersMode struct {
	Steady  othersView `json:"steady"`  // a runner who goes straight on
	Dodging othersView `json:"dodging"` // one who turns and jumps about once a second
	// As `bench hits` has them, where both players are on the viewer's link.
	FeltHitRate  float64 `json:"felt_hit_rate"`
	FalseHitRate float64 `json:"false_hit_rate"`
}

// An othersView is what a viewer drew at 60 frames a second. Steps are along the ground.
type othersView struct {
	// The share of frames in which the runner moved less than a twentieth of its true step.
	FrozenRate   float64 `json:"frozen_rate"`
	LargestStepM float64 `json:"largest_step_m"`
	// The same, in true steps.
	LargestStep float64 `json:"largest_step"`
	// From where the server had the runner, at the time being drawn.
	ErrorP99M float64 `json:"error_p99_m"`
	ErrorMaxM float64 `json:"error_max_m"`
}

func runOthers(args []string) error {
	flags := flag.NewFlagSet("others", flag.ExitOnError)
	name := flags.String("link", "wifi", "the viewer's: broadband, wifi, mobile or a trace file")
	runnerName := flags.String("runner-link", "", "the runner's; by default it has no delay")
	limit := flags.Duration("extrapolate", 250*time.Millisecond, "the room type's Extrapolate")
	seed := flags.Uint64("seed", 1, "of the links, the runner's path and the aim")
	seconds := flags.Int("seconds", 600, "of simulated play")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if *seconds < 1 || *limit < time.Millisecond || *limit > 500*time.Millisecond || flags.NArg() > 0 {
		return errors.New("-seconds must be at least 1, -extrapolate from 1ms to 500ms, and there are no other arguments than the flags")
	}
	run := othersRun{seed: *seed, length: time.Duration(*seconds) * time.Second}
	var err error
	if run.viewer, err = gametest.LoadLink(*name); err != nil {
		return err
	}
	if *runnerName != "" {
		if run.runner, err = gametest.LoadLink(*runnerName); err != nil {
			return err
		}
	}
	return printJSON(othersResult{*name, *runnerName, *seed, run.length.Seconds(), run.measure(hitsHost{}, 0), run.measure(hitsHost{}, *limit)})
}

type othersRun struct {
	viewer, runner gametest.Link
	seed           uint64
	length         time.Duration
}

func (o othersRun) measure(t gametest.TB, limit time.Duration) othersMode {
	hits := measureHits(t, o.viewer, o.seed, o.length, limit)
	return othersMode{o.watch(t, limit, runSteadily), o.watch(t, limit, runAndJump), hits.FeltHitRate, hits.FalseHitRate}
}

func runSteadily(c *bot.Client, _ *rand.Rand) {
	control := c.Controlled()[0].Control()
	c.OnStep(func(dt float64) {
		control.Position = r3.Add(control.Position, r3.Scale(othersSpeed*dt, r3.Vec{X: 0.6, Z: 0.8}))
	})
}

func (o othersRun) watch(t gametest.TB, limit time.Duration, play func(*bot.Client, *rand.Rand)) othersView {
	room := gametest.Open(t, game.Type{Name: "others", Extrapolate: limit, Setup: func(r *game.Room) {
		r.World().Spawn(ecs.With(components.At(0, -1, 0)), ecs.With(components.Solid{Shape: collision.Box(r3.Vec{X: 200, Y: 2, Z: 200})}))
		r.OnJoin(func(p *game.Player) {
			r.Attach(p.Spawn(components.MayMove, ecs.With(components.At(0, 0, 0)), ecs.With(hitsTarget)), scripts.SpeedLimit{})
		})
	}}, gametest.WithSeed(o.seed))
	viewer, runner := room.Join(gametest.Over(o.viewer)), room.Join(gametest.Over(o.runner))
	play(runner.Client, rand.New(rand.NewPCG(o.seed, 0)))
	id := runner.Controlled()[0].ID()

	start := room.Game.Now()
	var truth []r3.Vec // by tick
	step := func() {
		truth = append(truth, ecs.Get[components.Transform](room.Game.World(), id).Position)
		room.Step()
	}
	for room.Game.Now() < start+3*time.Second {
		step()
	}
	seen, controls := viewer.Entity(id), bot.Internals(host.Door{}, viewer.Client)
	last := seen.Drawn().Position
	var frozen, largest float64
	var misses []float64
	for end := room.Game.Now() + o.length; room.Game.Now() < end; {
		step()
		drawn := seen.Drawn().Position
		moved := geom.Horizontal(r3.Sub(drawn, last))
		if moved < othersStep/20 {
			frozen++
		}
		largest, last = max(largest, moved), drawn
		tick, blend := math.Modf((controls.Drawing() - start).Seconds() * 60)
		want := geom.Lerp(truth[int(tick)], truth[min(int(tick)+1, len(truth)-1)], blend)
		misses = append(misses, geom.Length(r3.Sub(drawn, want)))
	}
	slices.Sort(misses)
	round := func(x, by float64) float64 { return math.Round(x*by) / by }
	return othersView{
		FrozenRate: round(frozen/float64(len(misses)), 1e5), LargestStepM: round(largest, 100), LargestStep: round(largest/othersStep, 100),
		ErrorP99M: round(misses[len(misses)*99/100], 100), ErrorMaxM: round(misses[len(misses)-1], 100),
	}
}
