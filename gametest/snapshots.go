package gametest

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/snapshot"
)

const (
	// The gaps between a check's restarts are spread evenly over these.
	leastGap, mostGap = 100 * time.Millisecond, 3 * time.Second
	// mostShown is how many differences a failure lists.
	mostShown = 8
)

// CheckSnapshots checks a type's Snapshot hooks. It plays a match twice. In one the room is restored from its snapshot at random
// ticks, and in the other only the links break at those. It fails the test at the first thing that differs, and names the
// tick, the entity, and the field, or the handler, timer or script that Restore forgot.
//
// Play joins clients and runs the room. With nil, two clients sit in it for 30 s. It is called several times, and must do
// the same each time. Any step may include a restart, so it should read Room.Game and Client.Player afresh after each.
func CheckSnapshots(t TB, kind game.Type, play func(*Room), options ...Option) {
	t.Helper()
	if kind.Snapshot == nil {
		t.Fatalf("the room type %q has no Snapshot to check", kind.Name)
		return
	}
	if play == nil {
		play = func(r *Room) {
			r.Join()
			r.Join()
			r.Run(30 * time.Second)
		}
	}
	run := func(c *check) *check {
		t.Helper()
		c.room = Open(t, kind, options...)
		c.random = rand.New(rand.NewPCG(c.room.seed, 1))
		c.room.check = c
		c.scheduleRestart()
		play(c.room)
		c.room.check = nil
		return c
	}
	unbroken := run(&check{keep: -1})
	if len(unbroken.wiring) == 0 {
		t.Fatalf("the match was too short for a restart: play for %v or more", mostGap)
		return
	}
	restored := run(&check{keep: -1, against: unbroken, again: func(step int) []byte { return run(&check{keep: step}).kept }})
	if !restored.failed && len(restored.sums) != len(unbroken.sums) {
		t.Fatalf("the restored match had %d ticks, and the unbroken one %d", len(restored.sums), len(unbroken.sums))
	}
}

// A check is one run of CheckSnapshots.
type check struct {
	room       *Room
	random     *rand.Rand
	next       time.Duration // of the next restart
	restarting bool
	restoredAt uint64 // tick

	sums   [][sha256.Size]byte // of the room after each tick
	wiring [][]host.Wire       // after each restart
	keep   int                 // the step whose state is wanted, or -1
	kept   []byte

	// These are set in the run that restores.
	against *check
	again   func(step int) []byte // plays the unbroken match once more
	failed  bool
}

func (c *check) scheduleRestart() {
	c.next = c.room.now() + leastGap + time.Duration(c.random.Int64N(int64(mostGap-leastGap)))
}

// ticked follows each tick of the room.
func (c *check) ticked() {
	r := c.room
	r.t.Helper()
	if c.failed || r.runner.Ending() != nil {
		return
	}
	c.compareState()
	if c.restarting || r.now() < c.next {
		return
	}
	c.restarting = true
	c.restart()
	c.restarting = false
	c.scheduleRestart()
}

func (c *check) restart() {
	r := c.room
	r.t.Helper()
	restore := r.putAway()
	if restore == nil || c.failed {
		return
	}
	if c.against != nil {
		r.bringBack(r.rules, restore)
	} else if err := games.Rehearse(r.Game, restore, host.ErrRestarting); err != nil {
		r.t.Fatalf("%v", err)
	}
	c.restoredAt = r.Game.Tick()
	c.compareWiring()
	c.compareState()
	r.awaitClients()
}

func (c *check) fail(what string, lines []string) {
	c.room.t.Helper()
	c.failed = true
	if len(lines) > mostShown {
		lines = append(lines[:mostShown], "and more")
	}
	c.room.t.Fatalf("%s:\n\t%s", what, strings.Join(lines, "\n\t"))
}

func (c *check) compareWiring() {
	c.room.t.Helper()
	have := games.Wiring(c.room.Game)
	c.wiring = append(c.wiring, have)
	if c.against == nil || len(c.wiring) > len(c.against.wiring) {
		return
	}
	want := c.against.wiring[len(c.wiring)-1]
	if lines := slices.Concat(c.surplus(want, have, "lacks"), c.surplus(have, want, "has gained")); len(lines) > 0 {
		c.fail(fmt.Sprintf("restored at tick %d, the room is not set up as the unbroken one is", c.restoredAt), lines)
	}
}

// surplus describes what one list has more of than another. The two need not have it from the same code.
func (c *check) surplus(some, others []host.Wire, verb string) (lines []string) {
	exact, alike := map[host.Wire]int{}, map[host.Wire]int{}
	for _, w := range others {
		exact[w]++
		w.Code = ""
		alike[w]++
	}
	var unmatched []host.Wire
	for _, w := range some {
		if exact[w] == 0 {
			unmatched = append(unmatched, w)
			continue
		}
		exact[w]--
		w.Code = ""
		alike[w]--
	}
	for _, w := range unmatched {
		kind := host.Wire{Entity: w.Entity, What: w.What}
		alike[kind]--
		if alike[kind] >= 0 {
			continue
		}
		line := fmt.Sprintf("%s %s %s", c.name(w.Entity), verb, w.What)
		if w.Code != "" {
			line += ", from " + w.Code
		}
		lines = append(lines, line)
	}
	return lines
}

func (c *check) name(e ecs.Entity) string {
	switch g := c.room.Game; {
	case e.IsZero() || e == g.Entity():
		return "the room"
	case g.Player(e) != nil:
		return "the player " + e.String()
	}
	return "the entity " + e.String()
}

func (c *check) compareState() {
	r := c.room
	r.t.Helper()
	state, err := games.Outcome(r.Game)
	if err != nil {
		r.t.Fatalf("at tick %d: %v", r.Game.Tick(), err)
	}
	step, sum := len(c.sums), sha256.Sum256(state)
	c.sums = append(c.sums, sum)
	if step == c.keep {
		c.kept = state
	}
	if c.failed || c.against == nil || step >= len(c.against.sums) || sum == c.against.sums[step] {
		return
	}
	unbroken := c.again(step)
	if len(c.wiring) == 0 || sha256.Sum256(unbroken) != c.against.sums[step] {
		c.fail(fmt.Sprintf("two runs of the match differ by tick %d, whatever is restored", r.Game.Tick()), []string{
			"the game or the test depends on something outside the room: a clock, a map's order, a shared store or a global variable",
		})
		return
	}
	c.fail(fmt.Sprintf("restored at tick %d, the room differs from the unbroken one at tick %d", c.restoredAt, r.Game.Tick()), c.differences(unbroken, state))
}

func (c *check) differences(unbroken, restored []byte) (lines []string) {
	a, _ := snapshot.Open(unbroken) // both were just made
	b, _ := snapshot.Open(restored)
	for _, d := range snapshot.Diff(a, b, mostShown+1) {
		path := slices.DeleteFunc(d.Path, func(step string) bool { return step == "Rows" || step == "Value" })
		lines = append(lines, fmt.Sprintf("%s: %s is %s, and should be %s", c.name(d.Entity), strings.Join(path, "."), d.B, d.A))
	}
	return lines
}
