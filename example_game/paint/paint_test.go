package paint

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

var emptyWarmUp = Settings{WarmUp: time.Hour}

func matchOf(c *gametest.Client) Match { return bot.Get(c.Room(), match) }

// bodyOf returns a player's painter as a client sees it, or nil.
func bodyOf(c *gametest.Client, player *game.Player) *bot.Entity {
	for _, e := range c.Entities() {
		if bot.Has(e, painter) && e.Owner().Player == player.Entity() {
			return e
		}
	}
	return nil
}

func floorOf(c *gametest.Client) (floor [tileCount]Tile, cells [2]int) {
	for _, e := range c.Entities() {
		if t := bot.Get(e, tile); bot.Has(e, tile) {
			floor[t.Index] = t
			cells[0] += bits.OnesCount64(t.Orange)
			cells[1] += bits.OnesCount64(t.Blue)
		}
	}
	return floor, cells
}

// playing joins with a bot's brain at the controls.
func playing(room *gametest.Room) gametest.JoinOption {
	return gametest.Before(func(c *gametest.Client) { Play(c.Client, room.Game.Rand()) })
}

// holdFire has a client fire at a point for as long as the result is true.
func holdFire(c *gametest.Client, at r3.Vec) (held *bool) {
	weapon, firing := bot.Weapon{Trigger: fire}, true
	c.OnStep(func(float64) {
		if body := bodyOf(c, c.Player); firing && body != nil {
			weapon.Fire(body, lob(bot.Get(body, fire.State), body.Drawn().Position, at))
		}
	})
	return &firing
}

func TestAWholeMatch(t *testing.T) {
	room := gametest.Open(t, New(Settings{Fill: 6, WarmUp: 2 * time.Second, Round: 15 * time.Second}))
	c := room.Join(gametest.Over(gametest.WiFi()), playing(room))
	var splats uint16
	bot.On(c.Client, hitNews, func(_ *bot.Entity, hit Hit) {
		if hit.Splatted && matchOf(c).Phase != WarmUp {
			splats++
		}
	})
	await := func(phase Phase, within time.Duration) {
		t.Helper()
		room.Until(within+time.Second, func() bool { return matchOf(c).Phase == phase })
	}
	expectFreshStart := func(round uint16) {
		t.Helper()
		if _, cells := floorOf(c); cells != [2]int{} || matchOf(c).Round != round || bot.Get(c.Me(), record) != (Record{}) {
			t.Fatalf("round %d starts as %+v, with %v cells painted and the record %+v", round, matchOf(c), cells, bot.Get(c.Me(), record))
		}
		if body := bodyOf(c, c.Player); body.Control() != nil || apart(body.Latest().Position, bases[body.Team()]) > baseRadius {
			t.Fatalf("in the countdown the player is at %v, and is not held in their base", body.Latest().Position)
		}
	}

	await(WarmUp, 0)
	await(Countdown, 2*time.Second)
	expectFreshStart(1)
	await(Round, countdownTime)
	room.Run(7 * time.Second)
	late := room.Join(playing(room))
	await(Results, 8*time.Second)
	result := matchOf(c)
	room.Run(2 * time.Second)

	floor, cells := floorOf(c)
	if lateFloor, _ := floorOf(late); lateFloor != floor {
		t.Error("the late joiner sees another floor")
	}
	wins := [2]uint16{1, 0}
	if cells[1] > cells[0] {
		wins = [2]uint16{0, 1}
	}
	if m := matchOf(c); m != result || m.Wins != wins || min(m.Turf[0], m.Turf[1]) < 100 || m.Turf[0]+m.Turf[1] > 1000 {
		t.Errorf("the result was %+v and is now %+v, for %v cells", result, m, cells)
	}
	var teams [3]int
	for _, e := range c.Entities() {
		if _, ok := e.Player(); ok {
			if teams[e.Team()]++; bot.Get(e, record).Cells == 0 {
				t.Errorf("%s painted nothing", bot.Get(e, name))
			}
		}
	}
	if teams != [3]int{0, 3, 3} || c.Me().Team() == late.Me().Team() || splats == 0 {
		t.Errorf("the teams are %v, with the people on %d and %d, and there were %d splats", teams, c.Me().Team(), late.Me().Team(), splats)
	}

	await(Countdown, resultsTime)
	expectFreshStart(2)
	for _, r := range room.Refusals {
		if !r.Excused {
			t.Errorf("an honest player was blamed: %+v", r)
		}
	}
}

// The other team's paint changes the speed limit many times a second, which must cost an honest player nothing.
func TestAnHonestPlayerOnABadLinkIsNeverCorrected(t *testing.T) {
	room := gametest.Open(t, New(Settings{Fill: 4, WarmUp: time.Hour}))
	c := room.Join(gametest.Over(gametest.Mobile()), playing(room))
	c.OnCorrection(func(_ *bot.Entity, correction bot.Correction) { t.Errorf("corrected: %+v", correction) })
	slowed := 0
	c.OnChange(func(e *bot.Entity, _ string) {
		if e.Mine() && bot.Get(e, painter).Speed == miredSpeed {
			slowed++
		}
	})
	room.Run(20 * time.Second)
	if slowed == 0 || c.Player.Suspicion() != 0 {
		t.Errorf("slowed %d times, with a suspicion of %v: %+v", slowed, c.Player.Suspicion(), room.Refusals)
	}
}

func TestInkRefillsOnlyOnOnesOwnColour(t *testing.T) {
	room := gametest.Open(t, New(emptyWarmUp))
	c := room.Join()
	body, bare, puddle := bodyOf(c, c.Player), r3.Vec{X: 8, Z: 12}, r3.Vec{X: 14, Z: 12}
	room.Game.Teleport(body.ID(), bare)
	room.Run(time.Second)
	firing := holdFire(c, puddle)
	room.Run(time.Second)
	*firing = false
	room.Game.Teleport(body.ID(), r3.Vec{X: 8, Z: 8})
	room.Run(2 * time.Second)
	if got := bot.Get(body, ink); got < fullInk-11 || got > fullInk-9 {
		t.Fatalf("after ten shots and a rest on bare floor, the ink is %v", got)
	}
	room.Game.Teleport(body.ID(), puddle)
	room.Until(time.Second, func() bool { return bot.Get(body, ink) == fullInk })
}

func TestABaseSheltersUntilOneFiresAndTheSplattedComeBackThere(t *testing.T) {
	room := gametest.Open(t, New(emptyWarmUp))
	shooter, victim := room.Join(), room.Join()
	var hits []Hit
	bot.On(victim.Client, hitNews, func(_ *bot.Entity, hit Hit) { hits = append(hits, hit) })
	room.Game.Teleport(bodyOf(shooter, shooter.Player).ID(), r3.Vec{X: 30, Z: 12})
	room.Game.Teleport(bodyOf(victim, victim.Player).ID(), bases[blue])
	holdFire(shooter, r3.Add(bases[blue], r3.Vec{Y: 1}))

	if room.Run(2 * time.Second); len(hits) > 0 {
		t.Fatal("a player was hurt in their base")
	}
	holdFire(victim, r3.Vec{X: 37, Z: 20})
	room.Until(time.Second, func() bool { return bodyOf(victim, victim.Player) == nil })
	if len(hits) != fullHealth || !hits[fullHealth-1].Splatted || bot.Get(shooter.Me(), record).Splatted != 0 || bot.Get(victim.Me(), record).Splatted != 1 {
		t.Fatalf("the hits were %+v, and the victim's record is %+v", hits, bot.Get(victim.Me(), record))
	}
	room.Run(respawnTime + 100*time.Millisecond)
	if body := bodyOf(victim, victim.Player); body == nil || body.Control() == nil || apart(body.Drawn().Position, bases[blue]) > baseRadius {
		t.Fatal("the victim is not back in their base")
	}
}

func TestAStalledPainterIsMarkedAndGainsNothingByIt(t *testing.T) {
	room := gametest.Open(t, New(emptyWarmUp))
	shooter, victim := room.Join(), room.Join()
	body := bodyOf(shooter, victim.Player)
	room.Game.Teleport(bodyOf(shooter, shooter.Player).ID(), r3.Vec{X: 26, Z: 12})
	room.Game.Teleport(body.ID(), r3.Vec{X: 30, Z: 12})
	room.Run(time.Second)

	victim.Stall(5 * time.Second)
	room.Until(time.Second, func() bool { return bot.Get(body, painter).Stalled })
	holdFire(shooter, r3.Vec{X: 30, Y: 1, Z: 12})
	room.Until(time.Second, func() bool { return bot.Get(shooter.Me(), record).Splats == 1 })
	room.Run(5 * time.Second)
	if state, got := bot.Get(bodyOf(shooter, victim.Player), painter), bot.Get(victim.Me(), record); state.Stalled || got.Splatted != 1 {
		t.Errorf("the victim came back as %+v, with the record %+v", state, got)
	}
}

// Moves that the server drops must put the page back on its own path. As an offset, they would throw it through the fence.
func TestAFastClockStaysInsideTheFence(t *testing.T) {
	for _, link := range []gametest.Link{{}, gametest.Mobile()} {
		room := gametest.Open(t, New(emptyWarmUp))
		c := room.Join(gametest.Over(link))
		c.ClockRate = 3
		body, random := bodyOf(c, c.Player), rand.New(rand.NewPCG(2, 1))
		var keys character.Input
		c.OnStep(func(dt float64) {
			control := body.Control()
			if control == nil {
				return
			}
			if random.IntN(300) == 0 {
				keys = character.Input{X: float32(random.IntN(3) - 1), Z: float32(random.IntN(3) - 1), Jump: random.IntN(3) == 0}
			}
			state := character.State{Position: control.Position, Velocity: control.Velocity}
			character.Config{}.Step(c.Level(), &state, keys, dt)
			control.Position, control.Velocity = state.Position, state.Velocity
			if p := state.Position; p.Y < -0.1 || p.X < 0 || p.X > width || p.Z < 0 || p.Z > depth {
				t.Fatalf("the page has its painter at %v", p)
			}
		})
		room.Run(time.Minute)
		if !slices.ContainsFunc(room.Refusals, func(r game.Refusal) bool { return r.Rule == "clock" }) {
			t.Error("the fast clock was never refused")
		}
	}
}

func TestOnlyATeamFarBehindTrails(t *testing.T) {
	for turf, want := range map[[2]uint16][2]bool{{0, 0}: {}, {300, 400}: {}, {299, 400}: {true, false}, {900, 0}: {false, true}} {
		if m := (Match{Turf: turf}); [2]bool{m.trails(orange), m.trails(blue)} != want {
			t.Errorf("with %v, orange and blue should trail as %v", turf, want)
		}
	}
}

func TestTheBarrelGivesFreeInkForATime(t *testing.T) {
	room := gametest.Open(t, New(emptyWarmUp))
	c := room.Join()
	body := bodyOf(c, c.Player)
	room.Game.Teleport(body.ID(), barrelPlace)
	holdFire(c, r3.Vec{X: 30, Z: 12})
	room.Run(chargeTime - time.Second)
	if !bot.Get(body, painter).Charged || bot.Get(body, ink) < fullInk-2 {
		t.Fatalf("with the barrel the painter is %+v, with %v ink", bot.Get(body, painter), bot.Get(body, ink))
	}
	room.Until(2*time.Second, func() bool { return !bot.Get(body, painter).Charged })
}

func TestAFloodOfRefusalsMakesFewVerdicts(t *testing.T) {
	room := gametest.Open(t, New(emptyWarmUp))
	cheater, other := room.Join(), room.Join()
	var verdicts []Verdict
	bot.On(cheater.Client, verdict, func(_ *bot.Entity, v Verdict) { verdicts = append(verdicts, v) })
	bot.On(other.Client, verdict, func(*bot.Entity, Verdict) { t.Error("a verdict reached another player") })
	for range 60 {
		bot.Ask(bodyOf(cheater, cheater.Player), fire.Fire, game.Aim{Direction: r3.Vec{X: 3}})
		room.Step()
	}
	room.Run(time.Second)
	var count uint32
	for _, v := range verdicts {
		count += v.Count
	}
	if count != 60 || len(verdicts) > 5 || verdicts[0].Rule != "range" || verdicts[0].Claimed != 3 {
		t.Errorf("60 forged aims in a second gave %+v", verdicts)
	}

	// The score is state and no event, so a page that was reloaded has it too.
	cheater.Drop()
	cheater.Resume()
	room.Run(30 * time.Second)
	if got := bot.Get(cheater.Me(), suspicion); got != 29 {
		t.Errorf("half a minute later the page sees a suspicion of %d", got)
	}
}

func TestRewoundHitboxesAreSentOnRequest(t *testing.T) {
	room := gametest.Open(t, New(emptyWarmUp))
	c, opponent := room.Join(gametest.Over(gametest.WiFi())), room.Join()
	var views []Rewound
	bot.On(c.Client, rewound, func(_ *bot.Entity, view Rewound) { views = append(views, view) })
	holdFire(c, barrelPlace)
	if room.Run(time.Second); len(views) > 0 {
		t.Fatal("hitboxes were sent unasked")
	}
	bot.Set(c.Me(), watchHitboxes, true)
	room.Until(time.Second, func() bool { return len(views) > 0 })
	if v := views[0]; len(v.Feet) != 1 || r3.Norm(r3.Sub(v.Feet[0], bodyOf(c, opponent.Player).Drawn().Position)) > 0.02 || v.Seconds < 0.08 {
		t.Errorf("the view is %+v", v)
	}
}

func TestChatIsCleanedAndLimited(t *testing.T) {
	room := gametest.Open(t, New(emptyWarmUp))
	speaker, listener := room.Join(), room.Join()
	var heard []string
	bot.On(listener.Client, said, func(_ *bot.Entity, line Said) { heard = append(heard, line.Text) })
	var last *bot.Reply[struct{}]
	for _, text := range []string{" <b>\nhi ", "\u200b", strings.Repeat("x", 500), "fourth", "fifth"} {
		last = bot.Call(speaker.Room(), say, Say{text})
	}
	room.Run(time.Second)
	if want := []string{"<b> hi", strings.Repeat("x", maxLine), "fourth"}; !slices.Equal(heard, want) || last.Err == nil {
		t.Errorf("heard %q, and the last line's error is %v", heard, last.Err)
	}
}

func TestADrainShowsTheResultsAndThenCloses(t *testing.T) {
	room := gametest.Open(t, New(Settings{Round: time.Hour}))
	c := room.Join()
	room.Until(countdownTime+time.Second, func() bool { return matchOf(c).Phase == Round })
	room.Drain(resultsTime + 2*time.Second)
	room.Until(3*time.Second, func() bool { return matchOf(c).Phase == Results })
	room.Until(resultsTime+time.Second, func() bool { return c.Err != nil })
	if c.Err.Code != "room-closed" {
		t.Errorf("the room ended with %v", c.Err)
	}
}

func TestTheArenaIsTheSameFromBothEnds(t *testing.T) {
	for i := range columns * rows {
		c := cell{i % columns, i / columns}
		if opposite := (cell{columns - 1 - c.column, rows - 1 - c.row}); c.centre().Y != opposite.centre().Y || c.paintable() != opposite.paintable() {
			t.Fatalf("cell %v differs from %v", c, opposite)
		}
	}
}
