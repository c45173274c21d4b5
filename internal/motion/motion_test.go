package motion

import (
	"bytes"
	"math"
	"testing"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"
)

var (
	usual    = Precision{Position: 0.01, Rotation: 0.001}
	identity = quat.Number{Real: 1}
)

// link is one entity's sender and receiver.
type link struct {
	*testing.T
	sender, receiver Track
	encoder          Encoder
	syncs            int
}

func newLink(t *testing.T, precision Precision, p pose) *link {
	l := &link{T: t}
	l.sender.Reset(precision, p.position, p.rotation)
	l.receiver = l.newcomer()
	return l
}

func (l *link) newcomer() (track Track) {
	l.Helper()
	keyframe := l.sender.AppendState(nil)
	if n, err := track.ReadState(append(keyframe, 0xff)); err != nil || n != len(keyframe) {
		l.Fatalf("sync %d: read %d of %d bytes: %v", l.syncs, n, len(keyframe), err)
	}
	if track.Hash() != l.sender.Hash() || track.Precision() != l.sender.Precision() {
		l.Fatalf("sync %d: the keyframe loses state", l.syncs)
	}
	return track
}

// send plays one sync. In turns it omits an empty chunk, delivers one twice, and swaps the receiver for a newcomer.
func (l *link) send(p pose, teleported bool) (chunk []byte) {
	l.syncs++
	l.encoder.Begin()
	residual := l.encoder.Observe(&l.sender, p.position, p.rotation, teleported)
	l.encoder.Put(residual)
	if chunk = l.encoder.Finish(nil); residual.Predicted() != (len(chunk) == 0) {
		l.Fatalf("sync %d: Predicted is %v with a chunk of %d bytes", l.syncs, residual.Predicted(), len(chunk))
	}
	var decoder Decoder
	for range min(len(chunk), 1) + l.syncs%2 {
		decoder.Reset(chunk)
		decoder.Get(&l.receiver)
	}
	l.receiver.Advance()
	if decoder.Err() != nil || l.receiver.Hash() != l.sender.Hash() || decoded(&l.receiver) != decoded(&l.sender) {
		l.Fatalf("sync %d: the receiver is out of step (error %v)", l.syncs, decoder.Err())
	}
	if l.syncs%7 == 0 {
		l.receiver = l.newcomer()
	}
	return chunk
}

func (l *link) expect(want pose) {
	largest := func(q quat.Number) float64 {
		return max(math.Abs(q.Real), math.Abs(q.Imag), math.Abs(q.Jmag), math.Abs(q.Kmag))
	}
	got, precision := decoded(&l.receiver), l.receiver.Precision()
	miss := r3.Sub(got.position, want.position)
	turn := min(largest(quat.Sub(got.rotation, want.rotation)), largest(quat.Add(got.rotation, want.rotation)))
	if !(max(math.Abs(miss.X), math.Abs(miss.Y), math.Abs(miss.Z)) <= precision.Position/2 && turn <= precision.Rotation/2) {
		l.Fatalf("sync %d at %v: got %v, want %v", l.syncs, precision, got, want)
	}
}

func decoded(t *Track) pose { return pose{t.Position(), t.Rotation()} }

func TestEveryValueIsWithinHalfThePrecisionAndStopsDead(t *testing.T) {
	precisions := []Precision{usual, {0.01, 0.008, false}, {MinPosition, MinRotation, false}, {MaxPosition, MaxRotation, false}, {1.0 / 3, 0.0123, false}}
	for _, k := range append([]kind{{"wild", wild}}, kinds...) {
		t.Run(k.name, func(t *testing.T) {
			for seed := range 40 {
				d := newDice(uint64(seed))
				next := k.make(d)
				p := next()
				l := newLink(t, precisions[seed%len(precisions)], p)
				l.expect(p)
				for range 3 {
					for range 1 + d.IntN(300) {
						p = next()
						l.send(p, d.every(20))
						l.expect(p)
					}
					for range worthwhile + 1 {
						l.send(p, false)
						l.expect(p)
					}
					still := decoded(&l.receiver)
					for range d.IntN(60) {
						if chunk := l.send(p, false); len(chunk) > 0 || decoded(&l.receiver) != still {
							t.Fatalf("seed %d, sync %d: still moving after it stopped", seed, l.syncs)
						}
					}
					l.expect(p)
				}
			}
		})
	}
}

// A value that halts near the edge of its bound may tremble over it once more, so a little movement is allowed.
func TestTremblingBelowThePrecisionSettles(t *testing.T) {
	moved := 0
	for seed := range uint64(100) {
		d := newDice(seed)
		next := flyer(d)
		p := next()
		l := newLink(t, usual, p)
		for range 100 {
			p = next()
			l.send(p, false)
		}
		var still pose
		for sync := range 600 {
			shaken := p
			shaken.position.X += d.between(-0.001, 0.001)
			if l.send(shaken, false); sync > 300 && decoded(&l.receiver) != still {
				moved++
			}
			still = decoded(&l.receiver)
		}
	}
	if moved > 300 {
		t.Errorf("moved in %d of the last 30,000 syncs, want at most 1%%", moved)
	}
}

func TestTeleportSaysNothingOfTheOldPlace(t *testing.T) {
	var states [2][]byte
	to := pose{r3.Vec{X: 1e6, Y: -3, Z: -1e6}, look(2, 1)}
	for i, next := range []mover{flyer(newDice(1)), player(newDice(2))} {
		l := newLink(t, usual, next())
		for range 100 {
			l.send(next(), false)
		}
		l.send(to, true)
		l.expect(to)
		states[i] = l.sender.AppendState(nil)
	}
	if !bytes.Equal(states[0], states[1]) {
		t.Errorf("the keyframes differ: %x and %x", states[0], states[1])
	}
}

func TestBadInput(t *testing.T) {
	nan, inf, edge := math.NaN(), math.Inf(1), usual.Position*(1<<36)
	for _, c := range []struct{ given, want pose }{
		{pose{r3.Vec{X: nan, Y: 1}, quat.Number{}}, pose{r3.Vec{Y: 1}, identity}},
		{pose{r3.Vec{X: inf, Y: -inf, Z: 1e300}, quat.Number{Imag: nan}}, pose{r3.Vec{X: edge, Y: -edge, Z: edge}, identity}},
		{pose{r3.Vec{X: -1e12}, quat.Number{Jmag: inf}}, pose{r3.Vec{X: -edge}, identity}},
		{pose{rotation: quat.Number{Imag: 30, Kmag: -40}}, pose{rotation: quat.Number{Imag: 0.6, Kmag: -0.8}}},
		{pose{rotation: quat.Number{Imag: 0.71, Real: 0.71}}, pose{rotation: quat.Number{Imag: 0.71, Real: 0.71}}},
	} {
		newLink(t, usual, c.given).expect(c.want)
		next := flyer(newDice(1))
		l := newLink(t, usual, next())
		for sync := range 200 {
			given, want := c.given, c.want
			if sync%10 > 3 {
				given = next()
				want = given
			}
			l.send(given, sync%50 == 0)
			l.expect(want)
		}
	}
	for given, want := range map[Precision]Precision{{}: {MinPosition, MinRotation, false}, {inf, 7, false}: {MaxPosition, MaxRotation, false}, {nan, -1, false}: {MinPosition, MinRotation, false}} {
		if got := newLink(t, given, pose{}).receiver.Precision(); got != want {
			t.Errorf("precision %v became %v, want %v", given, got, want)
		}
	}
}

// groupCost plays movers through one group, and returns the bytes of a sync.
func groupCost(t *testing.T, movers []mover, syncs int) float64 {
	senders, receivers := make([]Track, len(movers)), make([]Track, len(movers))
	for i, next := range movers {
		l := newLink(t, usual, next())
		senders[i], receivers[i] = l.sender, l.receiver
	}
	var encoder Encoder
	var decoder Decoder
	var stream []byte
	for sync := range syncs {
		for i, next := range movers {
			p := next()
			encoder.Put(encoder.Observe(&senders[i], p.position, p.rotation, false))
		}
		start := len(stream)
		stream = encoder.Finish(stream)
		decoder.Reset(stream[start:])
		for i := range receivers {
			decoder.Get(&receivers[i])
			receivers[i].Advance()
		}
		if hashAll(receivers) != hashAll(senders) {
			t.Fatalf("out of step at sync %d", sync)
		}
	}
	return float64(len(stream)) / float64(syncs)
}

func TestBytesPerTransformInSmallGroups(t *testing.T) {
	budgets := map[string]float64{
		"debris": 0.5, "vehicle": 0.75, "player": 1.25, "tracked": 3.2, "flyer": 0.9, "patrol": 0.25, "ball": 0.8, "uneven": 1.9,
		"rounded": 1.1, "jittery": 5.5, "shooter": 1.2, "played": 0.95,
	}
	for _, k := range kinds {
		d, movers := newDice(5), make([]mover, 20)
		for i := range movers {
			movers[i] = k.make(d)
		}
		if got := groupCost(t, movers, 400) / 20; got > budgets[k.name] {
			t.Errorf("%s: %.2f bytes, want at most %.2f", k.name, got, budgets[k.name])
		}
	}
}

func TestRestingEntitiesCostAlmostNothing(t *testing.T) {
	d, movers := newDice(1), make([]mover, 5001)
	for i := range movers {
		movers[i] = resting(d)
	}
	movers[5000] = flyer(d)
	if got := groupCost(t, movers, 20); got > 5 {
		t.Errorf("%.1f bytes a sync, want at most 5", got)
	}
}

func TestSendingAllocatesNothing(t *testing.T) {
	next := wild(newDice(1))
	l := newLink(t, usual, next())
	buffer := make([]byte, 0, 256)
	play := func() {
		for range 500 {
			p := next()
			l.encoder.Begin()
			l.encoder.Put(l.encoder.Observe(&l.sender, p.position, p.rotation, false))
			l.sender.AppendState(l.encoder.Finish(buffer))
		}
	}
	l.encoder.out = make([]byte, 0, 256)
	if allocations := testing.AllocsPerRun(1, play); allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestShortKeyframeIsRefused(t *testing.T) {
	next := flyer(newDice(1))
	l := newLink(t, Precision{Position: 1.0 / 3, Rotation: 0.001}, next())
	for range 50 {
		l.send(next(), false)
	}
	keyframe := l.sender.AppendState(nil)
	for n := range keyframe {
		if _, err := l.receiver.ReadState(keyframe[:n]); err == nil || l.receiver.Hash() != l.sender.Hash() {
			t.Fatalf("%d of %d bytes were accepted, or changed the track", n, len(keyframe))
		}
	}
}

func FuzzDecoder(f *testing.F) {
	g := makeGolden("seeds", usual, append([]kind{{"wild", wild}}, kinds...))
	for _, c := range g.Checkpoints {
		f.Add(c.Keyframes, g.Chunks[c.Sync/2])
		f.Add(c.Keyframes, bytes.Repeat([]byte{0xff}, 40))
	}
	f.Fuzz(func(t *testing.T, keyframe, chunk []byte) {
		var track Track
		if _, err := track.ReadState(keyframe); err != nil {
			return
		}
		var decoder Decoder
		decoder.Reset(chunk)
		for range 40 {
			decoder.Get(&track)
			track.Advance()
		}
		if p := decoded(&track); !(r3.Norm2(p.position)+quat.Abs(p.rotation) < math.Inf(1)) {
			t.Errorf("decoded %v", p)
		}
	})
}

// FuzzSender feeds any numbers at all to a sender, each for as many syncs as a byte of the plan says.
func FuzzSender(f *testing.F) {
	f.Add(0.01, 0.001, 1.0, 0.5, -0.7, 1e9, []byte{1, 200, 37, 90, 255, 3})
	f.Fuzz(func(t *testing.T, position, rotation, a, b, c, d float64, plan []byte) {
		l := newLink(t, Precision{Position: position, Rotation: rotation}, pose{})
		v := [4]float64{a, b, c, d}
		for i, n := range plan[:min(len(plan), 50)] {
			for k := range int(n>>5) + 1 {
				v[n&3] += v[n>>2&3] * float64(1-i%3)
				l.send(pose{r3.Vec{X: v[0], Y: v[1], Z: v[3]}, quat.Number{Real: v[0], Imag: v[1], Jmag: v[2], Kmag: a}}, n&16 != 0 && k == 7)
			}
		}
	})
}
