package delivery_test

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

var seeds = flag.Uint64("seeds", 24, "how many matches the property test plays")

// Things and eyes are in one of two zones, so far apart that the interest grid's margins never decide who sees what.
const zoneWidth, zoneGap, sight = 8.0, 500.0, 20.0

type armour struct{ Plates, Dents int }

var (
	health  = game.NewProp[int]("health")
	hand    = game.NewProp[int]("hand", game.OwnerOnly)
	plan    = game.NewProp[int]("plan", game.TeamOnly)
	armours = game.Replicate[armour]("armour")
	said    = game.NewEvent[int]("said")
	flash   = game.NewEvent[int]("flash", game.Fleeting)
	echo    = game.NewRequest[int, int]("echo")
	schema  = game.Schema{health, hand, plan, armours, said, flash, echo}
	groups  = []string{"red", "blue"}
)

// A match does things at random, and works out from the rule in docs/rpcs.md what each player is owed.
// Every value, event and call has a number of its own.
type match struct {
	*gametest.Room
	t       *testing.T
	random  *rand.Rand
	players []*player
	things  []ecs.Entity
	number  int
	targets map[int]ecs.Entity // of each event
	met     map[string]int
}

type player struct {
	*gametest.Client
	eye, flag  ecs.Entity // what their interest follows, and what it must not
	follows    bool       // the game has chosen the eye, with Follow
	syncedAt   r3.Vec     // where the last sync had their eye
	subscribed map[string]bool
	steady     bool // their link never fails
	kicked     bool
	wakeAt     time.Duration

	owed, heard       []int // events
	offered, glimpsed []int // fleeting ones
	allowed           map[int]bool
	lostSight         map[ecs.Entity]bool // false while it has been in view ever since it first was
	lastOwed, last    map[ecs.Entity]state
	holds             map[ecs.Entity]bool
	asked, ran        []int
	answered          map[int]bool // while they had their seat
	replies           []*bot.Reply[int]
}

// A state is what one player sees of a thing.
type state struct {
	health, hand, plan, dents int
	x                         float64 // whole metres
	destroyed                 bool
}

func TestEveryPlayerGetsWhatTheyCouldSeeOnceAndInOrder(t *testing.T) {
	met := map[string]int{}
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			kind := game.Type{
				Name: "delivery", Schema: schema, MaxPlayers: 64, Interest: game.Interest{Radius: sight},
				FramesPerSync: []int{1, 2, 3, 7}[seed%4], ReconnectGrace: time.Minute, // 7 is a slow room
			}
			m := &match{Room: gametest.Open(t, kind, gametest.WithSeed(seed)), t: t, random: rand.New(rand.NewPCG(seed, 0)), met: met}
			m.play()
			for _, p := range m.players {
				m.check(p)
			}
		})
	}
	for _, situation := range []string{
		"an event on what was never held", "last values", "a resume", "a call across a break", "a last sync by resume", "a kick", "a fleeting event missed",
		"a new body", "a body given away", "a hand-over between two events",
	} {
		if met[situation] < 10 {
			t.Errorf("the matches met %q only %d times", situation, met[situation])
		}
	}
}

func (m *match) play() {
	m.targets = map[int]ecs.Entity{}
	echo.HandleLater(m.Game, func(c *game.Call, n int, reply func(int, error)) {
		p := m.players[slices.IndexFunc(m.players, func(p *player) bool { return p.Player == c.Player })]
		p.ran = append(p.ran, n)
		answer := func() {
			reply(n, nil)
			p.answered[n] = !p.kicked
		}
		if n%2 == 0 {
			answer()
		} else {
			m.Game.After(time.Duration(n%7)*100*time.Millisecond, answer)
		}
	})
	m.Game.OnUpdate(0, func() {
		for _, p := range m.seated() {
			if m.Game.FramesUntilSync() == 0 {
				p.syncedAt = m.eyeOf(p)
			}
		}
	})
	for range 900 {
		for range m.random.IntN(8) {
			m.act()
			m.noteViews()
		}
		m.Step()
		for _, p := range m.players {
			p.Paused = m.Elapsed() < p.wakeAt
		}
	}
	m.send(m.Game.Entity())
	m.Game.Close("over")
	for _, p := range m.players {
		p.Paused = false
	}
	m.Run(5 * time.Second)
	for _, p := range m.players {
		if p.Err != nil && p.Err.Code == "lost" {
			m.met["a last sync by resume"]++
			p.Resume()
		}
	}
	for _, r := range m.Refusals { // a checksum that did not match would be one
		m.t.Errorf("the room refused an honest player: %+v", r)
	}
}

func pick[T any](m *match, from []T) T { return from[m.random.IntN(len(from))] }

func (m *match) next() int {
	m.number++
	return m.number
}

func (m *match) somewhere() r3.Vec {
	return r3.Vec{X: float64(m.random.IntN(2))*zoneGap + float64(m.random.IntN(zoneWidth))}
}

func (m *match) seated() []*player {
	return slices.DeleteFunc(slices.Clone(m.players), func(p *player) bool { return p.kicked })
}

func (m *match) act() {
	seated := m.seated()
	switch roll := m.random.IntN(100); {
	case len(seated) < 4:
		m.join()
	case len(m.things) < 6:
		m.things = append(m.things, m.Game.Spawn(ecs.With(components.Transform{Position: m.somewhere()}), ecs.With(armour{}), ecs.With(components.NoFollow{})))
	case roll < 5:
		m.send(pick(m, []ecs.Entity{m.Game.Entity(), pick(m, seated).Player.Entity()}))
	case roll < 30:
		m.send(m.thing())
	case roll < 45:
		m.changePlayer(pick(m, seated))
	case roll < 48:
		m.handOver(m.thing(), pick(m, seated))
	default:
		m.changeThing(m.thing())
	}
}

// thing prefers the newest, so that some have a whole life between two syncs.
func (m *match) thing() ecs.Entity {
	return pick(m, []ecs.Entity{pick(m, m.things), m.things[len(m.things)-1]})
}

func (m *match) join() {
	p := &player{
		subscribed: map[string]bool{}, allowed: map[int]bool{0: true}, lostSight: map[ecs.Entity]bool{}, holds: map[ecs.Entity]bool{},
		lastOwed: map[ecs.Entity]state{}, last: map[ecs.Entity]state{}, answered: map[int]bool{}, steady: len(m.players) == 0, follows: m.random.IntN(3) == 0,
	}
	link := pick(m, []gametest.Link{{}, gametest.Broadband(), gametest.Mobile()})
	m.Game.OnJoin(func(seated *game.Player) {
		if p.Client == nil {
			m.embody(p, seated)
			p.syncedAt = m.eyeOf(p)
		}
	})
	p.Client = m.Join(gametest.Over(link), gametest.Before(func(c *gametest.Client) { m.listen(p, c) }))
	m.players = append(m.players, p)
	for _, e := range m.things { // the first sync came before noteViews could
		if held := p.Entity(e); held != nil && !m.sees(p, e) {
			m.t.Fatalf("a newcomer holds %v", e)
		}
	}
}

func (m *match) listen(p *player, c *gametest.Client) {
	look := func(e *bot.Entity) state {
		s := state{health: bot.Get(e, health), hand: bot.Get(e, hand), plan: bot.Get(e, plan), dents: bot.Get(e, armours).Dents}
		for _, value := range []int{s.health, s.hand, s.plan, s.dents} {
			if p.Client != nil && !p.allowed[value] {
				m.t.Fatalf("at tick %d a player sees %+v of %v, and could never see %d", c.Tick(), s, e.ID(), value)
			}
		}
		s.x = float64(int(e.Latest().Position.X + 0.5))
		return s
	}
	c.Immediate = m.random.IntN(2) == 0
	addedAt, heardAt := map[ecs.Entity]uint64{}, map[ecs.Entity]uint64{}
	c.OnAdd(func(e *bot.Entity) {
		if p.last[e.ID()].destroyed {
			m.t.Fatalf("%v came back after it was destroyed", e.ID())
		}
		p.holds[e.ID()], addedAt[e.ID()] = true, c.Tick()
		look(e)
	})
	c.OnChange(func(e *bot.Entity, _ string) { look(e) })
	c.OnRemove(func(e *bot.Entity, destroyed bool) {
		if destroyed && m.Game.World().Alive(e.ID()) || !p.holds[e.ID()] {
			m.t.Fatalf("%v was removed as destroyed: %v, and held: %v", e.ID(), destroyed, p.holds[e.ID()])
		}
		s := look(e)
		s.destroyed = destroyed
		if c.Immediate && heardAt[e.ID()] == c.Tick() {
			m.met["an event on what was never held"]++
		}
		p.holds[e.ID()], p.last[e.ID()] = false, s
	})
	c.OnNotice(func(kind, _ string) { m.t.Errorf("a player got a notice of %s", kind) })
	for event, list := range map[*game.Event[int]]*[]int{said: &p.heard, flash: &p.glimpsed} {
		bot.On(c.Client, event, func(e *bot.Entity, n int) {
			if e.ID() != m.targets[n] || !p.holds[e.ID()] {
				m.t.Fatalf("event %d of %v came on %v, held: %v", n, m.targets[n], e.ID(), p.holds[e.ID()])
			}
			if addedAt[e.ID()] == c.Tick() {
				heardAt[e.ID()] = c.Tick()
			}
			*list = append(*list, n)
		})
	}
}

func (m *match) sees(p *player, e ecs.Entity) bool {
	s := m.Game.On(e)
	named := components.Groups{components.Nearby}
	if listed := ecs.Get[components.Groups](m.Game.World(), e); listed != nil {
		named = *listed
	}
	return s.Owner() == p.Player || slices.ContainsFunc(named, func(group string) bool {
		switch group {
		case components.Nearby:
			return s.Transform() == nil || r3.Norm(r3.Sub(s.Transform().Position, m.eyeOf(p))) < sight
		case components.Teammates:
			return s.Team() != 0 && s.Team() == p.Player.Team()
		}
		return group == components.Everyone || p.subscribed[group]
	})
}

func (m *match) stateFor(p *player, e ecs.Entity) state {
	s := m.Game.On(e)
	seen := state{health: health.Get(s), dents: armours.Get(s).Dents}
	if t := s.Transform(); t != nil {
		seen.x = t.Position.X
	}
	if s.Owner() == p.Player {
		seen.hand = hand.Get(s)
	}
	if s.Owner() == p.Player || s.Team() != 0 && s.Team() == p.Player.Team() {
		seen.plan = plan.Get(s)
	}
	return seen
}

// noteViews records what each player can see at this moment.
func (m *match) noteViews() {
	for _, p := range m.seated() {
		for _, e := range m.things {
			lost, known := p.lostSight[e]
			if !m.sees(p, e) {
				if known {
					p.lostSight[e] = true
				}
				continue
			}
			p.lostSight[e] = lost
			s := m.stateFor(p, e)
			p.allowed[s.health], p.allowed[s.hand], p.allowed[s.plan], p.allowed[s.dents] = true, true, true, true
		}
	}
}

func (m *match) send(e ecs.Entity) {
	n, event, to := m.next(), pick(m, []*game.Event[int]{said, said, flash}), m.players
	m.targets[n] = e
	if m.random.IntN(3) == 0 {
		to = []*player{pick(m, to), pick(m, to), pick(m, to)}
		event.SendTo(m.Game.On(e), n, to[0].Player, to[1].Player, to[2].Player)
	} else {
		event.Send(m.Game.On(e), n)
	}
	for _, p := range m.seated() {
		switch {
		case !slices.Contains(to, p) || !m.sees(p, e):
		case event == flash:
			p.offered = append(p.offered, n)
		default:
			p.owed = append(p.owed, n)
		}
	}
}

func (m *match) check(p *player) {
	t := m.t
	if want := map[bool]string{false: "room-closed", true: "kicked"}[p.kicked]; p.Err == nil || p.Err.Code != want {
		t.Errorf("a link ended with %v, want %s", p.Err, want)
	}
	if !p.Immediate { // what is told as it is drawn keeps its order only among the events of one target
		for _, events := range [][]int{p.heard, p.owed, p.glimpsed, p.offered} {
			slices.SortStableFunc(events, func(a, b int) int { return cmp.Compare(m.targets[a].Bits(), m.targets[b].Bits()) })
		}
	}
	if !slices.Equal(p.heard, p.owed) {
		t.Errorf("a player heard\n%v, and was owed\n%v", p.heard, p.owed)
	}
	missed := func(n int) bool { return !slices.Contains(p.glimpsed, n) }
	if got := slices.DeleteFunc(slices.Clone(p.offered), missed); !slices.Equal(got, p.glimpsed) || p.steady && len(got) < len(p.offered) {
		t.Errorf("a player got the fleeting events\n%v, of\n%v", p.glimpsed, p.offered)
	}
	m.met["a fleeting event missed"] += len(p.offered) - len(p.glimpsed)

	for e, want := range p.lastOwed {
		if _, added := p.holds[e]; added {
			m.met["last values"]++
			if p.last[e] != want || p.holds[e] {
				t.Errorf("%v went as %+v, want %+v", e, p.last[e], want)
			}
		}
	}

	// Only the end of the seat stops calls from running, and then the rest fail with it.
	if len(p.ran) > len(p.asked) || !slices.Equal(p.ran, p.asked[:len(p.ran)]) {
		t.Errorf("of the calls\n%v, the room ran\n%v", p.asked, p.ran)
	}
	for i, reply := range p.replies {
		if !reply.Done || reply.Err == nil && reply.Value != p.asked[i] || reply.Err != nil && (p.answered[p.asked[i]] || reply.Err.Error() != p.Err.Error()) {
			t.Errorf("call %d got %+v", p.asked[i], reply)
		}
	}
}
