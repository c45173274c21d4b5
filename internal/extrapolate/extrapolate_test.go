package extrapolate

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/upright"
	"github.com/umpire/umpire/internal/wire"
)

var runner = Settings{Limit: 250, Stops: true, Radius: 0.4, Height: 1.8, Lift: 0.9}

// yard has a floor at y = 0, a wall whose face is at x = 1, and a ramp toward -z.
var yard = []collision.Collider{
	{Shape: collision.Box(r3.Vec{X: 100, Y: 2, Z: 100}), Position: r3.Vec{Y: -1}},
	{Shape: collision.Box(r3.Vec{X: 0.02, Y: 10, Z: 100}), Position: r3.Vec{X: 1.01}},
	{Shape: collision.Sphere(5), Position: r3.Vec{Y: -4, Z: -4}},
}

func levelOf(colliders []collision.Collider) *collision.Level {
	var level collision.Level
	for _, c := range colliders {
		level.Add(c)
	}
	return &level
}

// pathOf returns the guess, at 30 syncs a second, of a motion that is known up to time 0.
func pathOf(s Settings, motion func(t float64) r3.Vec) *Path {
	return new(NewPath(s, motion(0), motion(-1.0/30), motion(-0.1), 60, 2, upright.Frame{}))
}

func timeOf(tick uint64) time.Duration { return time.Duration(tick) * time.Second / 60 }

func TestAPath(t *testing.T) {
	const ms = time.Millisecond
	steady := func(v r3.Vec) func(float64) r3.Vec { return func(t float64) r3.Vec { return r3.Scale(t, v) } }
	falling := func(t float64) r3.Vec { return r3.Vec{Y: 0.5 - t - 10*t*t} }
	for name, c := range map[string]struct {
		settings Settings
		motion   func(float64) r3.Vec
		lead     time.Duration
		want     r3.Vec
	}{
		"keeps a steady pace":          {runner, steady(r3.Vec{Z: 8}), 100 * ms, r3.Vec{Z: 0.8}},
		"eases to rest at the limit":   {runner, steady(r3.Vec{Z: 8}), 250 * ms, r3.Vec{Z: 1.5}},
		"stays there":                  {runner, steady(r3.Vec{Z: 8}), time.Hour, r3.Vec{Z: 1.5}},
		"stops at a thin wall":         {runner, steady(r3.Vec{X: 500}), 100 * ms, r3.Vec{X: 0.6}},
		"slides along it":              {runner, steady(r3.Vec{X: 8, Z: 8}), 250 * ms, r3.Vec{X: 0.6, Z: 1.5}},
		"passes it if it is a solid":   {Settings{Limit: 250}, steady(r3.Vec{X: 8}), 250 * ms, r3.Vec{X: 1.5}},
		"goes on falling":              {runner, falling, 125 * ms, falling(0.125)},
		"lands":                        {runner, falling, 250 * ms, r3.Vec{}},
		"brakes, and does not go back": {runner, func(t float64) r3.Vec { return r3.Vec{Z: 4*t - 20*t*t} }, 250 * ms, r3.Vec{Z: 0.2}},
		"does not speed up":            {runner, func(t float64) r3.Vec { return r3.Vec{Z: 5*t + 15*t*t} }, 100 * ms, r3.Vec{Z: 0.45}},
		"holds with no limit":          {Settings{}, steady(r3.Vec{Z: 8}), 100 * ms, r3.Vec{}},
	} {
		if got := pathOf(c.settings, c.motion).At(c.lead, levelOf(yard)); !(geom.Length(r3.Sub(got, c.want)) < 1e-6) {
			t.Errorf("%s: it is at %v, want %v", name, got, c.want)
		}
	}
}

func TestAPathIsKeptWhenTheLevelChanges(t *testing.T) {
	path := pathOf(runner, func(t float64) r3.Vec { return r3.Vec{X: 8 * t} })
	if before, after := path.At(time.Second, &collision.Level{}), path.At(time.Second, levelOf(yard)); before != after {
		t.Errorf("it jumped from %v to %v", before, after)
	}
}

// arrivals returns when each sync arrives, in order, on a link that jitters, stalls for up to 3 s, and for spells is slower than the drawing allows for.
func arrivals(random *rand.Rand, syncs int) (at []time.Duration) {
	var stalledUntil, slow, last time.Duration
	for i := range syncs {
		sent := timeOf(uint64(2 * i))
		switch random.IntN(100) {
		case 0, 1:
			stalledUntil = max(stalledUntil, sent+time.Duration(math.Pow(random.Float64(), 3)*3e9))
		case 2:
			slow = time.Duration(random.IntN(2) * random.IntN(4e8))
		}
		last = max(last, max(sent, stalledUntil)+slow+time.Duration(random.ExpFloat64()*25e6))
		at = append(at, last)
	}
	return at
}

// play draws 100 ms behind the server at a frame rate, and visits each frame with the newest tick.
func play(seed uint64, syncs int, frame time.Duration, visit func(b *Blend, newest uint64)) {
	var b Blend
	at, newest := arrivals(rand.New(rand.NewPCG(seed, 0)), syncs), 0
	for now := time.Second; newest < syncs-1; now += frame {
		for newest < syncs-1 && at[newest+1] <= now {
			newest++
		}
		tick := uint64(2 * newest)
		b.Advance(now-100*time.Millisecond, tick, timeOf(tick))
		visit(&b, tick)
	}
}

func TestARunnerNeverJumpsOrGoesBack(t *testing.T) {
	for seed := range uint64(60) {
		frame := time.Second / time.Duration([]int{30, 60, 144}[seed%3])
		path := pathOf(Settings{Limit: []uint16{50, 250, 500}[seed/3%3]}, func(t float64) r3.Vec { return r3.Vec{X: t} })
		last := math.NaN()
		play(seed, 3000, frame, func(b *Blend, newest uint64) {
			x := min(b.Time, timeOf(newest)).Seconds()
			for i := len(b.Terms) - 1; i >= 0; i-- {
				term := b.Terms[i]
				x += term.Weight * (term.Base.Seconds() + path.At(b.Time-term.Base, nil).X - x)
			}
			// The drawing clock may run 5% fast.
			if step := (x - last) / frame.Seconds(); step*1.05 > 3 || step < -1e-6 || len(b.Terms) > MaxTerms {
				t.Fatalf("seed %d: at %v it moved %.2f true steps, with %+v", seed, b.Time, step, b.Terms)
			}
			last = x
		})
	}
}

func TestABlendEndsAndDoesNotBuildUp(t *testing.T) {
	const frame = time.Second / 60
	var b Blend
	var tick uint64
	advance := func(frames int, lag time.Duration) {
		for range frames {
			tick = max(tick, uint64((b.Time+frame-lag)/(2*frame))*2)
			b.Advance(b.Time+frame, tick, timeOf(tick))
		}
	}
	b.Time = time.Second
	advance(600, 100*time.Millisecond)
	if got := (&Claim{Blend: b, Held: b.Time, Share: 1}).Hindsight(); got > 400*time.Millisecond {
		t.Errorf("after ten seconds of syncs that are 100 ms late, it draws from %v before", got)
	}
	advance(45, -50*time.Millisecond)
	if len(b.Terms) > 0 {
		t.Errorf("750 ms after syncs are on time again, it has %+v", b.Terms)
	}
	advance(60, time.Second)
	advance(120, -20*time.Millisecond) // every second frame is late
	if got := (&Claim{Blend: b, Held: b.Time, Share: 1}).Hindsight(); got > 50*time.Millisecond {
		t.Errorf("two seconds after a stall, on a link that is often a little late, it draws from %v before", got)
	}
	advance(10, 100*time.Millisecond)
	if b.Advance(time.Second, 600, timeOf(600)); len(b.Terms) > 0 {
		t.Errorf("after the clock was set back, it has %+v", b.Terms)
	}
}

func TestAClaimCrossesTheWire(t *testing.T) {
	play(1, 300, time.Second/60, func(b *Blend, _ uint64) {
		if len(b.Terms) == 0 {
			return
		}
		var op wire.Op
		op.Read(new(wire.NewReader(new(b.Op()).Append(nil))))
		got, ok := Read(&op, timeOf)
		if !ok || len(got.Terms) != len(b.Terms) || (got.Time-b.Time).Abs() > time.Microsecond {
			t.Fatalf("%+v came out as %+v", b, got)
		}
		for i, want := range b.Terms {
			if term := got.Terms[i]; term.Base != want.Base || math.Abs(term.Weight-want.Weight) > 0.5/weightUnit {
				t.Fatalf("%+v came out as %+v", want, term)
			}
		}
	})
	for name, terms := range map[string][]byte{
		"no terms": nil, "half a term": {0}, "a weight over 1": wire.AppendUint([]byte{0}, weightUnit+1), "too many": make([]byte, 2*MaxTerms+2),
	} {
		if _, ok := Read(&wire.Op{Data: terms}, timeOf); ok {
			t.Errorf("a guess with %s was read", name)
		}
	}
}
