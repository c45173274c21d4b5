package main

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/scripts"
)

func init() {
	register("movement", "what lag costs an honest player, and what a cheat gains", runMovement)
}

// A movementCase is one row of the table.
type movementCase struct {
	link   gametest.Link
	cheat  string
	inputs bool // input-driven movement, rather than owner-sent
	bucket bool // owner-sent movement under a distanceBucket, rather than the built-in checks
	grace  time.Duration
	seed   uint64
	length time.Duration
}

type movementResult struct {
	Link    string  `json:"link"`
	Cheat   string  `json:"cheat"`
	Kind    string  `json:"kind"`
	GraceMs int64   `json:"grace_ms"`
	Seed    uint64  `json:"seed"`
	Seconds float64 `json:"seconds"`

	Corrections   int            `json:"corrections"`
	DistanceRatio float64        `json:"distance_ratio"`
	LargestStep   float64        `json:"largest_step_m"`
	AddedDelayMs  float64        `json:"added_delay_ms"`
	Suspicion     float64        `json:"peak_suspicion"`
	Kicks         int            `json:"kicks"`
	Height        float64        `json:"largest_height_m"`
	AirTime       float64        `json:"longest_air_s"`
	WallCrossings int            `json:"wall_crossings"`
	Refusals      map[string]int `json:"refusals"`
}

func runMovement(args []string) error {
	cheats := strings.Join(slices.Sorted(maps.Keys(movementCheats)), ", ")
	flags := flag.NewFlagSet("movement", flag.ExitOnError)
	name := flags.String("link", "broadband", "broadband, wifi, mobile or a trace file")
	cheat := flags.String("cheat", "none", cheats)
	kind := flags.String("kind", "owner", "owner (the client sends positions), input (it sends inputs) or bucket (positions, under a plain token bucket of distance)")
	grace := flags.Duration("grace", time.Second, "the room's grace period, or the stall that a bucket allows for; 0 gives a limiter for each sync")
	seed := flags.Uint64("seed", 1, "seeds the link and the player")
	seconds := flags.Uint("seconds", 0, "of simulated play (default 600, or for an honest run on a trace, its length)")
	if err := flags.Parse(args); err != nil {
		return err
	}
	link, err := gametest.LoadLink(*name)
	switch _, known := movementCheats[*cheat]; {
	case err != nil:
		return err
	case flags.NArg() > 0:
		return fmt.Errorf("%q is not a flag: see -h", flags.Arg(0))
	case !known:
		return fmt.Errorf("there is no cheat %q: choose from %s", *cheat, cheats)
	case *kind != "owner" && *kind != "input" && *kind != "bucket":
		return fmt.Errorf("-kind is %q: it must be owner, input or bucket", *kind)
	case *grace != 0 && (*grace < time.Millisecond || *grace > 10*time.Second):
		return fmt.Errorf("-grace is %v: it must be 0, or from 1ms to 10s", *grace)
	}
	c := movementCase{link, *cheat, *kind == "input", *kind == "bucket", *grace, *seed, time.Duration(*seconds) * time.Second}
	if c.length == 0 {
		if c.length = link.TraceLength(); c.length == 0 || c.cheat != "none" {
			c.length = 10 * time.Minute
		}
	}
	result := measureMovement(hitsHost{}, c)
	result.Link, result.Kind = *name, *kind
	return printJSON(result)
}

// movementBody is the default character, at 8 m/s with a jump of 1.62 m and 0.72 s.
var movementBody = character.Config{}.WithDefaults()

func measureMovement(t gametest.TB, c movementCase) movementResult {
	kind, cheat := game.Type{Name: "movement", Schema: game.Schema{scripts.Walk}, Grace: c.grace}, movementCheats[c.cheat]
	if c.grace == 0 || c.bucket {
		kind.Grace = game.None
	}
	// At the default limit a flood would only lose its link, which says nothing about the checks.
	room := gametest.Open(t, kind, gametest.WithSeed(c.seed), gametest.WithLimits(umpire.Limits{MessagesPerSecond: 1000}))
	cheat.course(room.Game)
	watcher, client := room.Join(), room.Join(gametest.Over(c.link))
	if client.Player == nil {
		t.Fatalf("the player could not join over this link: %v", client.Err)
	}
	may, script := components.MayMove, game.Script(scripts.SpeedLimit{Body: &movementBody})
	switch {
	case c.inputs:
		may, script = 0, scripts.Character{Config: movementBody}
	case c.bucket:
		script = distanceBucket{speed: movementBody.Speed, stall: c.grace}
	}
	avatar := client.Player.Spawn(may, ecs.With(components.At(0, 0, 0)))
	room.Game.Attach(avatar, script)
	room.Until(time.Minute, func() bool { return len(client.Controlled())+len(client.Driven()) > 0 })

	player := newMovementPlayer(room, client, c)
	cheat.start(player)
	result := movementResult{Cheat: c.cheat, GraceMs: c.grace.Milliseconds(), Seed: c.seed, Seconds: c.length.Seconds(), Refusals: map[string]int{}}
	client.OnCorrection(func(*bot.Entity, bot.Correction) { result.Corrections++ })

	path, seen := movementPath{level: room.Game.Level()}, watcher.Entity(avatar)
	var last, lastSeen r3.Vec
	var distance float64
	for end := room.Game.Now() + c.length; room.Game.Now() < end; {
		room.Step()
		for _, refusal := range room.Refusals {
			result.Refusals[refusal.Rule]++
		}
		room.Refusals = room.Refusals[:0]
		result.Suspicion = max(result.Suspicion, client.Player.Suspicion())
		result.AddedDelayMs = client.Player.AddedDelay().Seconds() * 1000
		if !room.Game.World().Alive(avatar) {
			result.Kicks++
			break
		}
		path.add(room.Game.On(avatar).Transform().Position, room.Game.Now())
		if room.Game.FramesUntilSync() == 0 { // between syncs the server's limit has yet to apply
			distance, last = distance+geom.Horizontal(r3.Sub(path.at, last)), path.at
		}
		at := seen.Latest().Position
		result.LargestStep, lastSeen = max(result.LargestStep, geom.Horizontal(r3.Sub(at, lastSeen))), at
	}
	result.DistanceRatio = distance / (movementBody.Speed * c.length.Seconds())
	result.Height, result.AirTime, result.WallCrossings = path.height, path.air.Seconds(), path.crossings
	for _, figure := range []*float64{&result.DistanceRatio, &result.LargestStep, &result.AddedDelayMs, &result.Suspicion, &result.Height, &result.AirTime} {
		*figure = math.Round(*figure*1e4) / 1e4
	}
	return result
}

// A movementPath measures where the server had an entity at each tick. It asks the level, and not the checks.
type movementPath struct {
	level *collision.Level
	at    r3.Vec
	now   time.Duration

	gaps     [2]float64 // to the ground, at the last tick and the one before
	groundY  float64
	groundAt time.Duration

	height    float64
	air       time.Duration
	crossings int
}

func (p *movementPath) add(at r3.Vec, now time.Duration) {
	const standing, touching, bouncing = 0.005, 0.03, 0.2
	waist := r3.Vec{Y: movementBody.Height / 2}
	if _, crossed := p.level.Ray(r3.Add(p.at, waist), r3.Add(at, waist)); crossed {
		p.crossings++
	}
	gap := math.Inf(1)
	if hit, ok := movementBody.Ground(p.level, at, bouncing); ok {
		gap = hit.Fraction * bouncing
	}
	// A landing and the next jump can fall between two ticks, or be a few ticks at the edge of what counts as ground.
	if (p.gaps[0] < p.gaps[1] || p.gaps[0] == p.gaps[1] && p.gaps[0] <= touching) && p.gaps[0] < gap {
		p.groundY, p.groundAt = p.at.Y-p.gaps[0], p.now
	}
	if gap <= standing || p.now == 0 {
		p.groundY, p.groundAt = at.Y-min(gap, standing), now
	}
	p.height, p.air = max(p.height, at.Y-p.groundY), max(p.air, now-p.groundAt)
	p.at, p.now, p.gaps = at, now, [2]float64{gap, p.gaps[0]}
}
