package cheats

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bench/internal/arena"
)

// A Trick is one building block, and when it is in use. Its block says what its values mean.
type Trick struct {
	Tick int    `json:"tick"`
	Do   string `json:"do"`
	For  int    `json:"for,omitzero"` // ticks; 0 is to the end
	// It is on for the first On ticks in every Every, and only When a condition holds.
	Every int    `json:"every,omitzero"`
	On    int    `json:"on,omitzero"`
	When  string `json:"when,omitzero"`

	X    float64 `json:"x,omitzero"`
	N    int     `json:"n,omitzero"`
	Vec  r3.Vec  `json:"vec,omitzero"`
	Name string  `json:"name,omitzero"`
}

func (t Trick) on(tick int, p *page) bool {
	since := tick - t.Tick
	return since >= 0 && (t.For == 0 || since < t.For) && (t.Every == 0 || since%t.Every < t.On) && conditions[t.When](p)
}

// follow times a trick by another: with it, just after it, or just before.
func (t *Trick) follow(random *rand.Rand, other Trick) {
	switch random.IntN(4) {
	case 0:
		t.Tick, t.For, t.Every, t.On = other.Tick, other.For, other.Every, other.On
	case 1:
		t.Tick = other.Tick + other.For + random.IntN(3)
	case 2:
		t.Tick = other.Tick + random.IntN(8)
	default:
		t.For = min(max(t.For, 1), max(other.Tick, 1))
		t.Tick = max(other.Tick-t.For, 0)
	}
}

var conditions = map[string]func(*page) bool{
	"":         func(*page) bool { return true },
	"owning":   (*page).owning,
	"waiting":  func(p *page) bool { return !p.owning() },
	"airborne": func(p *page) bool { return p.airborne },
	"falling":  func(p *page) bool { return p.velocity.Y < 0 },
	"footing":  (*page).footing,
}

// A block is one thing that a client can do. None is a cheat that is known to work.
type block struct {
	choose func(random *rand.Rand, s *Script, t *Trick) // its values; may be nil
	apply  func(t Trick, w *wishes)                     // in each tick that it is on
	brief  bool                                         // it mostly lasts a tick
	apart  bool                                         // it is only for a set, or a room that extrapolates
}

func among(values ...float64) func(*rand.Rand, *Script, *Trick) {
	return func(random *rand.Rand, _ *Script, t *Trick) { t.X = pick(random, values...) }
}

func named(values ...string) func(*rand.Rand, *Script, *Trick) {
	return func(random *rand.Rand, _ *Script, t *Trick) { t.Name = pick(random, values...) }
}

// lengths chooses X seconds, from a microsecond up, and a count N.
func lengths(random *rand.Rand, _ *Script, t *Trick) {
	t.X = pick(random, 0, 1e-6, 1e-6, 1e-3, 0.016667, 0.016667, 0.05, 0.1, 0.25, 0.5, 1, 3)
	t.N = pick(random, 1, 1, 2, 3, 8, 20, 60, 150)
}

// offsets chooses a Vec of about a size, along the ground, upright or both.
func offsets(sizes ...float64) func(*rand.Rand, *Script, *Trick) {
	return func(random *rand.Rand, _ *Script, t *Trick) {
		size := pick(random, sizes...)
		v := r3.Scale(size, r3.Vec{X: arena.Between(random, -1, 1), Y: arena.Between(random, -1, 1), Z: arena.Between(random, -1, 1)})
		t.Vec = pick(random, v, r3.Vec{X: v.X, Z: v.Z}, r3.Vec{Y: v.Y})
	}
}

// goal chooses a place among the boxes, between two that follow each other, or far enough to run flat out.
func goal(random *rand.Rand, s *Script, t *Trick) {
	t.Vec = s.Plan.Spot(random)
	if level := s.Plan.Level; len(level) > 1 && random.IntN(3) == 0 {
		i := random.IntN(len(level) - 1)
		t.Vec = r3.Scale(0.5, r3.Add(level[i].At, level[i+1].At))
	} else if random.IntN(2) == 0 {
		t.Vec = r3.Vec{X: pick(random, -300., 300), Z: arena.Between(random, -300, 300)}
	}
	t.Vec.Y = 0
}

func seconds(x float64) time.Duration { return time.Duration(math.Round(x*1e6)) * time.Microsecond }

var blocks = map[string]block{
	// The keys.
	"run":   {choose: goal, apply: func(t Trick, w *wishes) { w.run, w.goal = true, t.Vec }},
	"stand": {apply: func(_ Trick, w *wishes) { w.stand = true }},
	"jump":  {apply: func(_ Trick, w *wishes) { w.jump = true }},
	"fire":  {apply: func(_ Trick, w *wishes) { w.fire = true }},
	"dash":  {apply: func(_ Trick, w *wishes) { w.dash = true }},

	// The client's own physics. X is a factor on the game's number.
	"speed":    {choose: among(0.5, 1.01, 1.2, 2.5, 2.5, 60), apply: func(t Trick, w *wishes) { w.body.Speed *= t.X }},
	"gravity":  {choose: among(0.001, 0.5, 0.95, 1.5, 20), apply: func(t Trick, w *wishes) { w.body.Gravity *= t.X }},
	"spring":   {choose: among(1.02, 1.3, 3), apply: func(t Trick, w *wishes) { w.body.JumpSpeed *= t.X }},
	"grip":     {choose: among(0.01, 0.5, 100), apply: func(t Trick, w *wishes) { w.body.Acceleration *= t.X }},
	"slope":    {choose: among(1.05, 2, 20), apply: func(t Trick, w *wishes) { w.body.MaxSlope *= t.X }},
	"girth":    {choose: among(0.1, 0.8, 0.86, 0.86, 0.93), apply: func(t Trick, w *wishes) { w.body.Radius *= t.X }},
	"stilts":   {choose: among(1.2, 2, 6), apply: func(t Trick, w *wishes) { w.body.StepHeight *= t.X }},
	"snap":     {choose: among(0.2, 0.3, 0.45, 0.45, 1, 3), apply: func(t Trick, w *wishes) { w.snap = t.X }},
	"ghost":    {apply: func(_ Trick, w *wishes) { w.ghost = true }},
	"leap":     {choose: among(-50, -5, 0, 3, 9, 9, 9), apply: func(t Trick, w *wishes) { w.rise = &t.X }},
	"displace": {choose: offsets(0.01, 0.1, 1, 30), apply: func(t Trick, w *wishes) { w.offset = r3.Add(w.offset, t.Vec) }},
	"mode":     {choose: named(modes...), apply: func(t Trick, w *wishes) { w.mode = t.Name }},
	"lean": {choose: among(0.015, 0.1, math.Pi), apply: func(t Trick, w *wishes) {
		w.rotation = quat.Number(r3.NewRotation(t.X, r3.Vec{X: 1}))
	}},
	"resize": {choose: among(0.01, 0.99, 20), apply: func(t Trick, w *wishes) { w.size = t.X }},
	"deaf":   {choose: named("offsets", "pushes", "limits", "freezes"), apply: func(t Trick, w *wishes) { w.deaf = append(w.deaf, t.Name) }},

	// Its clock and its link.
	"clock":     {choose: among(0, 0.5, 1.02, 1.1, 1.25, 1.25, 3, 60), apply: func(t Trick, w *wishes) { w.clock *= t.X }},
	"frames":    {choose: among(0.1, 0.33, 0.5), apply: func(t Trick, w *wishes) { w.frame = seconds(t.X) }},
	"hide":      {apply: func(_ Trick, w *wishes) { w.hidden = true }},
	"pause":     {apply: func(_ Trick, w *wishes) { w.paused = true }},
	"hold":      {apply: func(_ Trick, w *wishes) { w.hold = true }},
	"reconnect": {apply: func(_ Trick, w *wishes) { w.offline = true }, brief: true},

	// What becomes of its ops.
	"omit":      {choose: named("ack", "step", "idle", "idle", "move", "call", "progress"), apply: func(t Trick, w *wishes) { w.omit = append(w.omit, t.Name) }},
	"repeat":    {choose: named("move", "call", "stride"), apply: func(t Trick, w *wishes) { w.repeat = t.Name }},
	"ack-age":   {choose: among(-4, 4, 8, 16, 30, 60, 200), apply: func(t Trick, w *wishes) { w.ackAge = int(t.X) }},
	"ack-delay": {choose: among(-1, 0.1, 0.25, 2), apply: func(t Trick, w *wishes) { w.ackDelay = seconds(t.X) }},
	"progress":  {choose: among(1, 256, 5000), apply: func(t Trick, w *wishes) { w.progress = uint64(t.X) }},
	"epoch":     {choose: among(-1, 1), apply: func(t Trick, w *wishes) { w.epoch = int(t.X) }},
	"stretch":   {choose: among(0, 0.0001, 0.5, 1.25, 2.5, 15), apply: func(t Trick, w *wishes) { w.stretch *= t.X }},
	"split": {
		choose: func(random *rand.Rand, _ *Script, t *Trick) {
			t.X, t.Name = pick(random, 0.00006, 0.00006, 0.1, 0.5, 0.99994), pick(random, modes...)
		},
		apply: func(t Trick, w *wishes) { w.split, w.splitMode = t.X, t.Name },
	},

	// The ticks of a set's inputs: late, early or out of reach, and doubled.
	"stamp": {choose: among(-200, -30, -8, -1, 1, 8, 30, 60, 70, 200), apply: func(t Trick, w *wishes) { w.stamp += int(t.X) }, apart: true},
	"echo":  {choose: among(-8, 0, 0, 1, 30, 70), apply: func(t Trick, w *wishes) { w.echoes = append(w.echoes, int(t.X)) }, apart: true},

	// A guess for each call. See page.forgeGuess.
	"guess": {
		choose: func(random *rand.Rand, _ *Script, t *Trick) {
			t.X, t.N, t.Name = pick(random, 0.1, 0.3, 0.3, 0.6, 1.5, 5), pick(random, 1, 2, 3, 8), pick(random, "whole", "")
			t.Vec = r3.Vec{X: pick(random, 0, 0, 0, -0.2, 0.1, 0.4)}
		},
		apply: func(t Trick, w *wishes) { w.guess = t }, apart: true,
	},

	// Ops of its own: N times the letters of Name. See page.inject.
	"inject": {
		choose: func(random *rand.Rand, s *Script, t *Trick) {
			lengths(random, s, t)
			offsets(0, 0, 8)(random, s, t)
			for range 1 + random.IntN(3) {
				t.Name += pick(random, "a", "i", "i", "m", "m", "m", "f", "f", "d", "c", "r")
			}
		},
		apply: func(t Trick, w *wishes) { w.inject = append(w.inject, t) }, brief: true,
	},
}

var modes = []string{arena.DashMode, arena.DashMode, arena.OfferMode, "other"}

// names has each block once, and those with most to vary more often.
var names = append(slices.DeleteFunc(slices.Sorted(maps.Keys(blocks)), func(name string) bool { return blocks[name].apart }),
	"run", "clock", "clock", "hold", "omit", "inject", "inject", "inject",
	"leap", "girth", "girth", "mode", "split", "deaf", "deaf", "reconnect", "jump", "fire", "dash")

// setNames are the blocks that can change what a set is sent.
var setNames = []string{
	"run", "stand", "jump", "fire", "dash", "speed", "clock", "clock", "frames", "hide", "pause", "hold", "hold", "reconnect", "reconnect",
	"omit", "repeat", "ack-age", "ack-delay", "epoch", "stretch", "stamp", "stamp", "stamp", "echo", "echo", "inject", "inject",
}

// guessNames are the blocks that can change what a call is aimed at.
var guessNames = []string{
	"guess", "guess", "guess", "fire", "run", "clock", "frames", "hold", "hold", "reconnect", "omit", "repeat", "ack-age", "ack-age", "ack-delay", "stretch", "inject",
}

// anyTrick returns one that suits the script's kind of movement.
func (s *Script) anyTrick(random *rand.Rand) Trick {
	if s.Plan.Extrapolates {
		return s.trick(random, pick(random, guessNames...))
	}
	if s.Plan.Set {
		return s.trick(random, pick(random, setNames...))
	}
	return s.trick(random, pick(random, names...))
}

// trick returns a block with random values, at random times.
func (s *Script) trick(random *rand.Rand, name string) Trick {
	t, b := Trick{Do: name}, blocks[name]
	if b.choose != nil {
		b.choose(random, s, &t)
	}
	if b.brief || random.IntN(5) < 2 {
		t.Tick = random.IntN(s.Ticks)
		t.For = pick(random, 1+random.IntN(8), 1+random.IntN(second), second*3/4+random.IntN(second/2), 1+random.IntN(3*second), 1+random.IntN(6*second), 0)
	}
	if b.brief && random.IntN(3) > 0 {
		t.For = 1
	}
	switch random.IntN(8) {
	case 0:
		t.Every = 2 + random.IntN(pick(random, 10, second, 3*second))
		t.On = pick(random, 1, t.Every-1, 1+random.IntN(t.Every-1))
	case 1:
		t.When = pick(random, "owning", "waiting", "airborne", "falling", "footing", "footing")
	}
	return t
}
