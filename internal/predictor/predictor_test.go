package predictor

import (
	"math"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/setwire"
	"github.com/umpire/umpire/step"
)

type dot struct{ Position r3.Vec }

// glide moves each member along x at 6 m/s, and along z by its input.
func glide(t *step.Tick[float32, dot]) {
	for _, m := range t.Members {
		m.State.Position.X += 6 * t.Delta
		m.State.Position.Z += float64(m.Input) * t.Delta
	}
}

// A feed is a server whose syncs take no time. The player drives the first member and another player the second.
type feed struct {
	*Predictor[float32, dot]
	stream  setwire.Stream
	frame   setwire.Frame
	encoded []byte
	stamps  []uint64
}

func newFeed() *feed {
	f := &feed{Predictor: New(glide, 60, 2), frame: setwire.Frame{Whole: true}}
	f.stream = f.rules.NewStream()
	for i := range uint64(2) {
		role := setwire.Role{Entity: ecs.FromBits(1<<32 | (i + 1)), Driven: true, Mine: i == 0}
		f.frame.Members = append(f.frame.Members, setwire.Member{Role: role, Numbers: make([]int64, 4)})
	}
	return f
}

func (f *feed) sync(t testing.TB) {
	f.frame.Tick += 2
	for _, m := range f.frame.Members {
		m.Numbers[0] = int64(math.Round(float64(f.frame.Tick) * 0.1 * setwire.StateUnits))
	}
	f.encoded, f.frame.Whole = f.stream.Append(f.encoded[:0], &f.frame), false
	if err := f.Receive(f.frame.Tick, f.encoded); err != nil {
		t.Fatal(err)
	}
}

func (f *feed) draw(t testing.TB, now time.Duration) {
	for float64(f.frame.Tick+2) <= now.Seconds()*60 {
		f.sync(t)
	}
	f.Advance(now, 0, nil, func(_ *Member[dot], tick uint64) float32 {
		f.stamps = append(f.stamps, tick)
		return 0
	})
}

func TestEveryScreenDrawsEvenMotionAndSendsEachTickOnce(t *testing.T) {
	for _, hertz := range []int{24, 60, 75, 144, 240} {
		f, last := newFeed(), 0.0
		for frame := range 6 * hertz {
			f.draw(t, time.Duration(frame)*time.Second/time.Duration(hertz))
			if frame < 4*hertz-1 {
				continue
			}
			x := f.Members()[1].Position.X
			if speed := (x - last) * float64(hertz); frame >= 4*hertz && (math.Abs(speed-6) > 0.06 || math.Abs(x-f.DrawnTick()/10) > 1e-3) {
				t.Fatalf("at %d Hz, frame %d moved at %v m/s, to %v for tick %v", hertz, frame, speed, x, f.DrawnTick())
			}
			last = x
		}
		if n := len(f.stamps); n < 350 || f.stamps[n-1]-f.stamps[0] != uint64(n-1) || !slices.IsSorted(f.stamps) {
			t.Errorf("at %d Hz it sent %v", hertz, f.stamps)
		}
	}
}

func TestAnothersInputIsRepeatedAndThenDecays(t *testing.T) {
	f := newFeed()
	f.frame.Members[1].Numbers[3] = setwire.InputUnits
	f.sync(t)
	var speeds []float64
	for frame := range 70 {
		f.Advance(time.Duration(frame)*time.Second/60, 0, nil, func(*Member[dot], uint64) float32 { return 0 })
		other := f.members[1]
		speeds = append(speeds, math.Round((other.State.Position.Z-other.previous.position.Z)*60*20)/20)
	}
	slices.Reverse(speeds)
	if speeds[69] < 0.8 || speeds[0] != 0 || !slices.IsSorted(speeds) || len(slices.Compact(speeds)) < 10 {
		t.Errorf("its speeds, last first, were %v", speeds)
	}
}

func TestAFrameAllocatesNothing(t *testing.T) {
	f, now := newFeed(), time.Duration(0)
	f.stamps = make([]uint64, 0, 1000)
	frame := func() {
		now += time.Second / 30
		f.draw(t, now)
	}
	for range 10 {
		frame()
	}
	if n := testing.AllocsPerRun(100, frame); n > 0 {
		t.Errorf("it allocates %v times", n)
	}
}

func TestAMalformedFrameEndsThePredictionUntilAWholeOne(t *testing.T) {
	f := newFeed()
	f.draw(t, time.Second)
	if err := f.Receive(62, []byte{0}); err == nil {
		t.Error("it read a frame that was cut short")
	}
	if f.draw(t, 1100*time.Millisecond); f.Predicting() || len(f.Members()) > 0 {
		t.Error("it goes on predicting")
	}
	f.frame.Whole = true
	if f.draw(t, 1200*time.Millisecond); !f.Predicting() {
		t.Error("it has not begun again")
	}
}

func TestAFadeIsBoundedAndQuickAndNeverOvershoots(t *testing.T) {
	for _, hertz := range []float64{10, 30, 60, 144} {
		for _, size := range []float64{0.01, 0.3, 4, 30} {
			f, seconds := fade{turn: identity}, 0.0
			f.add(pose{r3.Vec{X: size}, identity}, pose{rotation: identity}, r3.Vec{})
			for ; f.offset.X > size/20; seconds += 1 / hertz {
				before := f.offset.X
				if f.advance(1/hertz, 1); f.offset.X < 0 || f.offset.X >= before || (before-f.offset.X)*hertz > fadeSpeed+size+1e-9 {
					t.Fatalf("at %v Hz, %v m went from %v to %v", hertz, size, before, f.offset.X)
				}
			}
			if seconds > 0.35+size/40 {
				t.Errorf("at %v Hz, %v m took %.2f s", hertz, size, seconds)
			}
		}
	}
}

func TestAnEffectFiresOnceWhereverReplaysPutIt(t *testing.T) {
	// Each history is the ticks of the server's new effects, the tick of its state, and the ticks of a replay's.
	type history struct {
		server   []uint64
		base     uint64
		replayed []uint64
	}
	for name, c := range map[string]struct {
		histories []history
		fired     int
	}{
		"replayed, then confirmed":   {[]history{{nil, 90, []uint64{100}}, {nil, 92, []uint64{100}}, {[]uint64{100}, 100, nil}}, 1},
		"moved at each replay":       {[]history{{nil, 90, []uint64{100}}, {nil, 92, []uint64{108}}, {nil, 110, []uint64{118}}, {[]uint64{115}, 116, nil}}, 1},
		"lost, and found again":      {[]history{{nil, 90, []uint64{100}}, {nil, 102, nil}, {[]uint64{104}, 104, nil}}, 1},
		"two close together":         {[]history{{nil, 90, []uint64{100, 103}}, {[]uint64{100}, 100, []uint64{103}}, {[]uint64{103}, 104, nil}}, 2},
		"a second, on the server":    {[]history{{nil, 90, []uint64{100}}, {[]uint64{100, 102}, 102, nil}}, 2},
		"a false one, and one later": {[]history{{nil, 90, []uint64{100}}, {nil, 120, nil}, {[]uint64{130}, 130, nil}}, 2},
		"moved far, and back":        {[]history{{nil, 80, []uint64{100}}, {nil, 82, []uint64{110}}, {nil, 84, []uint64{120}}, {[]uint64{100}, 140, nil}}, 1},
		"doubled by a replay":        {[]history{{nil, 90, []uint64{100}}, {nil, 92, []uint64{97, 100}}, {[]uint64{97}, 98, []uint64{100}}, {nil, 120, nil}}, 1},
		"confirmed after a stall":    {[]history{{nil, 90, []uint64{100}}, {[]uint64{101}, 150, nil}}, 1},
	} {
		f, bounce := newEffects(60, 77), step.Effect{Name: "bounce"}
		for _, h := range c.histories {
			for _, tick := range h.server {
				f.hear([]setwire.Effect{{Effect: bounce, Tick: tick}}, tick)
			}
			f.confirm(math.MaxUint64, h.base)
			for _, tick := range h.replayed {
				f.predict(bounce, tick, true)
				f.played = max(f.played, tick)
			}
		}
		if len(f.due) != c.fired || len(f.fired) > 0 {
			t.Errorf("%s: it fired %d times, and holds %v", name, len(f.due), f.fired)
		}
	}
}

func TestEffectsThatAHiddenTabMissedLapse(t *testing.T) {
	f := newEffects(60, 77)
	for tick := uint64(60); tick <= 6000; tick += 60 {
		f.hear([]setwire.Effect{{Tick: tick}}, tick)
	}
	if f.confirm(math.MaxUint64, 6000); len(f.due) != 2 {
		t.Errorf("%d fire at once", len(f.due))
	}
}
