package main

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

func init() { register("hits", "how well the server's hits match what the shooter saw", runHits) }

// hitsClearance is by how much, in metres, a shot that should miss passes the drawn target.
const hitsClearance = 0.3

var (
	hitsTrigger = game.NewTrigger("fire")
	hitsTarget  = components.Standing(0.4, 1.8)
)

type hitsResult struct {
	Link    string  `json:"link"`
	Seed    uint64  `json:"seed"`
	Seconds float64 `json:"seconds"`
	Shots   int     `json:"shots"`
	Refused int     `json:"refused"`
	// Of all the shots on the drawn target, late ones included. It is what a player feels.
	FeltHitRate float64 `json:"felt_hit_rate"`
	// Of the shots on the drawn target that arrived in time.
	HitRate float64 `json:"hit_rate"`
	// Of all the shots drawn clear of it, late ones included.
	FalseHitRate float64 `json:"false_hit_rate"`
	TooOldRate   float64 `json:"too_old_rate"`
	// Of the same shots as HitRate, tested against the present.
	HitRateWithoutRewind float64 `json:"hit_rate_without_rewind"`
	MeanRewindMs         float64 `json:"mean_rewind_ms"`
	// How many of the same shots as HitRate were judged against guesses, and the share of those that hit.
	Guessed        int     `json:"guessed,omitempty"`
	GuessedHitRate float64 `json:"guessed_hit_rate,omitempty"`
}

func runHits(args []string) error {
	flags := flag.NewFlagSet("hits", flag.ExitOnError)
	name := flags.String("link", "broadband", "broadband, wifi, mobile or a trace file")
	seed := flags.Uint64("seed", 1, "of the links, the players' paths and the aim")
	seconds := flags.Int("seconds", 600, "of simulated play")
	limit := flags.Duration("extrapolate", 0, "the room type's Extrapolate")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if *seconds < 1 || *limit != 0 && *limit < time.Millisecond || *limit > 500*time.Millisecond || flags.NArg() > 0 {
		return errors.New("-seconds must be at least 1, -extrapolate from 1ms to 500ms or 0, and there are no other arguments than the flags")
	}
	link, err := gametest.LoadLink(*name)
	if err != nil {
		return err
	}
	result := measureHits(hitsHost{}, link, *seed, time.Duration(*seconds)*time.Second, *limit)
	result.Link = *name
	return printJSON(result)
}

// hitsHost stands in for a test. The room lasts as long as the process.
type hitsHost struct{}

func (hitsHost) Helper()                           {}
func (hitsHost) Cleanup(func())                    {}
func (hitsHost) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }

// A hitsShot is what the shooter meant by a shot, and what the server made of it.
type hitsShot struct {
	onTarget, guessed                  bool
	arrived, tooOld, hit, hitInPresent bool
	rewound                            time.Duration
}

func measureHits(t gametest.TB, link gametest.Link, seed uint64, length, extrapolate time.Duration) hitsResult {
	var shots []hitsShot // by number, from 1
	weapon := scripts.Weapon{
		Trigger: hitsTrigger, Hitscan: true,
		OnFire: func(s *scripts.Shot) {
			shot, room, present := &shots[s.ID-1], s.Player.Room(), s.Rewind
			shot.arrived, shot.tooOld, shot.rewound = true, s.Rewind.TooOld, room.Now()-s.Rewind.Time
			shot.guessed, present.Time = s.Rewind.Guessed() > 0, room.Now()
			_, shot.hitInPresent = present.Ray(s.Origin, r3.Add(s.Origin, r3.Scale(50, s.Direction)))
		},
		OnHit: func(s *scripts.Shot, _ game.Hit) { shots[s.ID-1].hit = true },
	}
	// The server has no floor, so that nothing but a miss can stop a shot.
	room := gametest.Open(t, game.Type{Name: "hits", Schema: game.Schema{hitsTrigger}, Extrapolate: extrapolate, Setup: func(r *game.Room) {
		r.OnJoin(func(p *game.Player) {
			at := components.At(0, 0, 16*float64(len(r.Players())))
			r.Attach(p.Spawn(components.MayMove, ecs.With(at), ecs.With(hitsTarget)), scripts.SpeedLimit{}, weapon)
		})
	}}, gametest.WithSeed(seed))
	shooter, runner := room.Join(gametest.Over(link)), room.Join(gametest.Over(link))
	random := rand.New(rand.NewPCG(seed, 0))
	runAndJump(shooter.Client, random)
	runAndJump(runner.Client, random)
	room.Run(2 * time.Second)

	me, target := shooter.Controlled()[0], shooter.Entity(runner.Controlled()[0].ID())
	gun, firing := bot.Weapon{Trigger: hitsTrigger}, true
	shooter.OnStep(func(float64) {
		muzzle := r3.Add(me.Drawn().Position, r3.Vec{Y: 1.5})
		aim, onTarget := aimClear, len(shots)%2 == 0
		if onTarget {
			aim = aimOn
		}
		if firing && gun.Fire(me, aim(muzzle, hitsTarget.At(target.Drawn()), random)) != nil {
			shots = append(shots, hitsShot{onTarget: onTarget})
		}
	})
	room.Run(length)
	firing = false
	room.Run(5 * time.Second)

	result := tallyHits(shots)
	result.Seed, result.Seconds = seed, length.Seconds()
	return result
}

func tallyHits(shots []hitsShot) hitsResult {
	var arrived, tooOld, aimed, felt, on, hits, inPresent, wide, falseHits, guessed, guessedHits, rewound float64
	count := func(total *float64, is bool) {
		if is {
			*total++
		}
	}
	for _, s := range shots {
		inTime := s.onTarget && !s.tooOld // a shot that was refused counts as a miss
		count(&arrived, s.arrived)
		count(&tooOld, s.tooOld)
		count(&aimed, s.onTarget)
		count(&felt, s.onTarget && s.hit)
		count(&on, inTime)
		count(&hits, inTime && s.hit)
		count(&inPresent, inTime && s.hitInPresent)
		count(&guessed, inTime && s.guessed)
		count(&guessedHits, inTime && s.guessed && s.hit)
		count(&wide, !s.onTarget)
		count(&falseHits, !s.onTarget && s.hit)
		rewound += s.rewound.Seconds() * 1000
	}
	share := func(part, whole float64) float64 { return math.Round(part/max(whole, 1)*1e4) / 1e4 }
	return hitsResult{
		Shots: len(shots), Refused: len(shots) - int(arrived),
		FeltHitRate: share(felt, aimed), HitRate: share(hits, on), FalseHitRate: share(falseHits, wide),
		Guessed: int(guessed), GuessedHitRate: share(guessedHits, guessed),
		TooOldRate: share(tooOld, arrived), HitRateWithoutRewind: share(inPresent, on), MeanRewindMs: math.Round(share(rewound, arrived)),
	}
}

// runAndJump has a client run at full speed between random points within 6 m of where it starts, and jump about once a second.
func runAndJump(c *bot.Client, random *rand.Rand) {
	var floor collision.Level
	floor.Add(collision.Collider{Shape: collision.Box(r3.Vec{X: 200, Y: 2, Z: 200}), Position: r3.Vec{Y: -1}})
	control := c.Controlled()[0].Control()
	home, goal := control.Position, control.Position
	var state character.State
	c.OnStep(func(dt float64) {
		state.Position = control.Position
		for math.Hypot(goal.X-state.Position.X, goal.Z-state.Position.Z) < 1 {
			goal = r3.Add(home, r3.Vec{X: 12*random.Float64() - 6, Z: 12*random.Float64() - 6})
		}
		heading := r3.Unit(r3.Vec{X: goal.X - state.Position.X, Z: goal.Z - state.Position.Z})
		character.Config{}.Step(&floor, &state, character.Input{X: float32(heading.X), Z: float32(heading.Z), Jump: random.Float64() < 3*dt}, dt)
		control.Position = state.Position
	})
}

// A sight is the view of a target from a muzzle. Its coordinates are metres across and up from the target's centre.
type sight struct {
	muzzle, ahead, across, up r3.Vec
}

func newSight(muzzle r3.Vec, target collision.Collider) sight {
	ahead := r3.Sub(target.Position, muzzle)
	across := r3.Unit(r3.Cross(ahead, r3.Vec{Y: 1}))
	return sight{muzzle, ahead, across, r3.Unit(r3.Cross(across, ahead))}
}

func (s sight) aim(x, y float64) r3.Vec {
	return r3.Add(s.ahead, r3.Add(r3.Scale(x, s.across), r3.Scale(y, s.up)))
}

func (s sight) strikes(target collision.Collider, x, y float64) bool {
	_, hit := target.Ray(s.muzzle, r3.Add(s.muzzle, r3.Scale(2, s.aim(x, y))))
	return hit
}

// aimOn aims at a point chosen evenly from the target's whole silhouette, edges included.
func aimOn(muzzle r3.Vec, target collision.Collider, random *rand.Rand) r3.Vec {
	s := newSight(muzzle, target)
	for {
		if x, y := 3*random.Float64()-1.5, 3*random.Float64()-1.5; s.strikes(target, x, y) {
			return s.aim(x, y)
		}
	}
}

// aimClear aims past the target on a random side, so that the shot's nearest approach is the clearance.
func aimClear(muzzle r3.Vec, target collision.Collider, random *rand.Rand) r3.Vec {
	s := newSight(muzzle, target)
	target.Shape.Radius += hitsClearance
	y, x := math.Sincos(2 * math.Pi * random.Float64())
	inside, outside := 0.0, 4.0
	for outside-inside > 1e-3 {
		if middle := (inside + outside) / 2; s.strikes(target, x*middle, y*middle) {
			inside = middle
		} else {
			outside = middle
		}
	}
	return s.aim(x*outside, y*outside)
}
