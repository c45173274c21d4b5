package honest

import (
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bench/internal/arena"
	"github.com/umpire/umpire/internal/geom"
)

// A travel is a length of path along the ground, and the time that it takes at the limit that it was run under.
type travel struct{ metres, seconds float64 }

func (t *travel) add(s arena.Stride) {
	if d := geom.Horizontal(r3.Sub(s.To, s.From)); d > 0 && s.Speed > 0 {
		t.metres, t.seconds = t.metres+d, t.seconds+d/s.Speed
	}
}

// A ledger compares the length of the owner's path with the server's, from mark to mark.
// A path counts whole, so an owner who is put back to where they began a lap has lost the lap.
type ledger struct {
	owners  travel   // so far
	strides []stride // of that
	at      r3.Vec   // the server's position at the last tick
	server  float64  // metres, since the last mark played

	settled   travel // the owners', at that mark
	settledAt uint64

	// Since the link was last quiet:
	lost, allowed float64 // seconds
	outages       int

	judged float64 // seconds
	losses []loss
}

// A stride is what one of the owners' steps added, at one of the case's ticks.
type stride struct {
	travel
	tick int
}

// A loss is what a stretch that ended at one of the room's ticks cost, in seconds beyond what was allowed.
type loss struct {
	ended   uint64
	seconds float64
}

func (l *ledger) follow(at r3.Vec) {
	l.server += geom.Horizontal(r3.Sub(at, l.at))
	l.at = at
}

func (l *ledger) step(s arena.Stride, tick int) {
	var one travel
	one.add(s)
	l.owners.add(s)
	l.strides = append(l.strides, stride{one, tick})
}

// writeOff takes from the owners' path what they did after a tick, which a link has dropped.
func (l *ledger) writeOff(after int) {
	for n := len(l.strides) - 1; n >= 0 && l.strides[n].tick > after; n-- {
		l.owners.metres, l.owners.seconds = l.owners.metres-l.strides[n].metres, l.owners.seconds-l.strides[n].seconds
		l.strides = l.strides[:n]
	}
}

// allow notes an outage that may cost some ticks.
func (l *ledger) allow(ticks int) {
	l.allowed += arena.Time(ticks).Seconds()
	l.outages++
}

// settle takes a mark that plays at a position. If the game has moved the avatar since the last, the two paths cannot be compared.
func (l *ledger) settle(owners travel, at r3.Vec, gameMoved bool, now uint64) {
	ahead := geom.Horizontal(r3.Sub(at, l.at)) // of the last tick's position, and so of what follow has counted
	metres, seconds := owners.metres-l.settled.metres, owners.seconds-l.settled.seconds
	if !gameMoved && metres > 0 {
		l.lost += (metres - l.server - ahead) * seconds / metres
		l.judged += seconds
	}
	l.server, l.settled, l.settledAt = -ahead, owners, now
}

// close ends the account of a stretch. Outages that run into each other share what they lost.
func (l *ledger) close() {
	l.losses = append(l.losses, loss{l.settledAt, (l.lost - l.allowed) / float64(max(l.outages, 1))})
	l.lost, l.allowed, l.outages = 0, 0, 0
}

// forget drops what was lost since a tick, when it turns out that a move by the game had the paths apart from then on.
func (l *ledger) forget(since uint64) {
	l.losses = slices.DeleteFunc(l.losses, func(s loss) bool { return s.ended >= since })
	if l.settledAt >= since {
		l.lost = 0
	}
}

func (l *ledger) worst() (seconds float64) {
	for _, s := range l.losses {
		seconds = max(seconds, s.seconds)
	}
	return seconds
}
