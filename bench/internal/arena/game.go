package arena

import (
	"fmt"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

// The game's numbers.
const (
	Grace        = time.Second
	ShotCooldown = 100 * time.Millisecond
	DashMode     = "dash"  // of a dash that is called for
	OfferMode    = "offer" // of one that is granted unasked, so that neither replaces the other
	DashSpeed    = 20.0    // m/s, of both
	DashTicks    = 15      // of a dash that is called for
	DashCooldown = time.Second
)

// Body is the avatar's: the default character, at 8 m/s with a jump of 1.62 m.
var Body = character.Config{}.WithDefaults()

// An Offer tells an owner of a dash that the game has granted unasked.
type Offer struct {
	Tick uint32 // the room's, when it was granted
	For  uint32 // ticks
}

// The game's schema. All of it is on the avatar.
var (
	Trigger = game.NewTrigger("fire")
	Dash    = game.NewRPC[struct{}]("dash")
	Offered = game.NewEvent[Offer]("offered")
	Speed   = game.NewProp[float64]("speed") // what the owner may run at, dashes apart
	Mark    = game.NewRPC[uint32]("mark")    // has no handler: a search may add one, to see when a point of a timeline plays
)

// A Game is a room that plays a plan. Join its clients, and then call Start.
type Game struct {
	*gametest.Room
	Plan    Plan
	Avatar  ecs.Entity   // from Start on
	Targets []ecs.Entity // hitboxes that circle the level
	Solids  []ecs.Entity // for each box; the zero Entity for a door that is open, or part of the mesh

	// OnEvent, if set, runs in the tick of each event that has an effect, just after it. A teleport's
	// or a nudge's Vec is the one that was used. A dash that is called for comes as a Grant.
	OnEvent func(Event)
	// OnEnd, if set, runs when an event's For has passed and the game has undone it.
	OnEnd func(Event)
	// OnShot and OnHit, if set, are the weapon's OnFire and OnHit.
	OnShot func(*scripts.Shot)
	OnHit  func(*scripts.Shot, game.Hit)

	closer  closer
	players []*game.Player
	owner   int    // in players
	started uint64 // the room's tick at Start
	next    int    // in the script

	speed, secondSpeed    float64
	mover, second, weapon *game.Scope       // second is nil while there is none
	leftWith              r3.Vec            // the avatar's velocity when it last left the set
	lasting               map[Action]*spell // the newest of each action that has yet to end
}

// A spell is an event that lasts.
type spell struct {
	Event
	undo func()
}

// closer stands in for a test.
type closer struct{ close func() }

func (*closer) Helper()                           {}
func (c *closer) Cleanup(f func())                { c.close = f }
func (*closer) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }

// Open makes a room with the plan's level. Close it when the run is over.
func Open(plan Plan, options ...gametest.Option) *Game {
	g := &Game{Plan: plan, Solids: make([]ecs.Entity, len(plan.Level)), speed: Body.Speed, lasting: map[Action]*spell{}}
	kind := game.Type{Name: "arena", Schema: game.Schema{scripts.Walk, Trigger, Dash, Offered, Speed, Mark}, TickRate: TickRate, Grace: Grace, CatchUp: plan.CatchUp}
	if plan.Set {
		kind.Schema = append(kind.Schema, Walkers)
	}
	if plan.Extrapolates {
		kind.Extrapolate = 500 * time.Millisecond
	}
	if plan.Mesh {
		kind.Level = meshOf(plan.Level)
	}
	g.Room = gametest.Open(&g.closer, kind, options...)
	g.spawn(Box{At: r3.Vec{Y: -0.5}, Size: r3.Vec{X: 1e4, Y: 1, Z: 1e4}})
	for i, b := range plan.Level {
		if !b.Door && (!plan.Mesh || !b.still()) {
			g.Solids[i] = g.spawn(b)
		}
	}
	for i := range 2 {
		g.Targets = append(g.Targets, g.Game.Spawn(ecs.With(targetAt(i, 0)), ecs.With(components.Standing(Body.Radius, Body.Height))))
	}
	return g
}

// Close closes the room.
func (g *Game) Close() { g.closer.close() }

func (g *Game) spawn(b Box) ecs.Entity {
	return g.Game.Spawn(ecs.With(b.Transform(0)), ecs.With(components.Solid{Shape: collision.Box(b.Size)}))
}

// targetAt has the targets run at about 6 m/s: one among the boxes, and one in plain view above them.
func targetAt(i, tick int) components.Transform {
	x, z := math.Sincos(float64(tick)/(2*TickRate) + float64(i)*math.Pi)
	return components.At(reach*x, 10*float64(i), reach*z)
}

// Start gives the avatar to the first client, and starts the script. A hand-over passes it to the next.
// Clients hear of the avatar with the next sync that reaches them.
func (g *Game) Start(clients ...*gametest.Client) {
	for _, c := range clients {
		g.players = append(g.players, c.Player)
	}
	r := g.Game
	g.started = r.Tick()
	g.Avatar = r.Spawn(ecs.With(components.Transform{Position: g.freeAbove(g.Plan.Start)}), ecs.With(components.Standing(Body.Radius, Body.Height)))
	g.give()
	g.mover = g.attachMover(g.speed)
	g.arm()
	Speed.Set(r.On(g.Avatar), g.speed)
	Dash.Handle(r.On(g.Avatar), func(*game.Call, struct{}) error {
		g.report(g.dash(Event{Tick: g.Tick(), Do: Grant, For: DashTicks, Called: true}))
		return nil
	}, game.Cooldown(DashCooldown))
	r.OnUpdate(0, g.update)
}

// Tick returns the ticks that the room has run since Start.
func (g *Game) Tick() int { return int(g.Game.Tick() - g.started) }

// Owner returns the index, among Start's clients, of the one who has the avatar.
func (g *Game) Owner() int { return g.owner }

// Position returns where the server has the avatar.
func (g *Game) Position() r3.Vec { return g.Game.On(g.Avatar).Transform().Position }

// Speed returns how fast the game means the avatar to run, dashes apart.
func (g *Game) Speed() float64 {
	if g.second != nil {
		return g.secondSpeed
	}
	return g.speed
}

func (g *Game) update() {
	if !g.Game.World().Alive(g.Avatar) { // it goes when its owner does
		return
	}
	tick := g.Tick()
	for i, b := range g.Plan.Level {
		if b.Period > 0 {
			g.Game.On(g.Solids[i]).Transform().Position = b.Transform(tick).Position
		}
	}
	for i, target := range g.Targets {
		g.Game.On(target).Transform().Position = targetAt(i, tick).Position
	}
	for _, action := range actions {
		if s := g.lasting[action]; s != nil && tick >= s.Tick+s.For {
			g.end(action)
		}
	}
	for ; g.next < len(g.Plan.Script) && g.Plan.Script[g.next].Tick <= tick; g.next++ {
		e := g.Plan.Script[g.next]
		e.Tick = tick
		g.report(g.do(e))
	}
}

func (g *Game) report(e Event, done bool) {
	if done && g.OnEvent != nil {
		g.OnEvent(e)
	}
}

// do returns the event as it was done, and false if it had no effect.
func (g *Game) do(e Event) (Event, bool) {
	r := g.Game
	switch e.Do {
	case Grant:
		Offered.Send(r.On(g.Avatar), Offer{Tick: uint32(r.Tick()), For: uint32(e.For)})
		return g.dash(e)
	case Push:
		r.Push(g.Avatar, e.Vec)
	case Teleport:
		e.Vec = g.freeAbove(e.Vec)
		r.Teleport(g.Avatar, e.Vec)
	case Nudge:
		at := &r.On(g.Avatar).Transform().Position
		to := Body.Slide(r.Level(), *at, e.Vec)
		e.Vec, *at = r3.Sub(to, *at), to
	case SetSpeed:
		if g.second != nil {
			return e, false
		}
		g.speed = e.Speed
		if limit := ecs.Get[components.SpeedLimit](r.World(), g.Avatar); limit != nil {
			limit.Max = e.Speed
		}
		g.publishSpeed()
	case SecondLimit:
		g.end(SecondLimit)
		g.attachSecond(e)
	case Rearm:
		g.weapon.Detach()
		g.arm()
	case Doors:
		return e, g.shutDoors(e)
	case Freeze:
		g.end(Freeze)
		g.lasting[Freeze] = &spell{e, r.Freeze(g.Avatar)}
	case HandOver:
		if len(g.players) < 2 {
			return e, false
		}
		g.owner = (g.owner + 1) % len(g.players)
		g.give()
	}
	return e, true
}

// end undoes the lasting event of an action, if there is one.
func (g *Game) end(action Action) {
	s := g.lasting[action]
	if s == nil {
		return
	}
	delete(g.lasting, action)
	s.undo()
	if g.OnEnd != nil {
		g.OnEnd(s.Event)
	}
}

func (g *Game) give() {
	may := components.MayMove
	if g.Plan.Inputs {
		may = 0
	}
	g.Game.Give(g.Avatar, g.players[g.owner], may)
}

func (g *Game) attachMover(speed float64) *game.Scope {
	if g.Plan.Set {
		return g.joinSet(speed)
	}
	if g.Plan.Inputs {
		return g.Game.Attach(g.Avatar, scripts.Character{Config: character.Config{Speed: speed}})
	}
	modes := []components.Mode{{Name: DashMode, Max: DashSpeed, Locked: true}, {Name: OfferMode, Max: DashSpeed, Locked: true}}
	return g.Game.Attach(g.Avatar, scripts.SpeedLimit{Max: speed, Body: &Body, Modes: modes})
}

// attachSecond puts a second script over the first. Only one may drive by inputs, so there it takes the first's place.
func (g *Game) attachSecond(e Event) {
	if g.Plan.Inputs {
		g.mover.Detach()
	}
	g.second, g.secondSpeed = g.attachMover(e.Speed), e.Speed
	g.publishSpeed()
	g.lasting[SecondLimit] = &spell{e, func() {
		g.second.Detach()
		g.second = nil
		if g.Plan.Inputs {
			g.mover = g.attachMover(g.speed)
		}
		g.publishSpeed()
	}}
}

func (g *Game) publishSpeed() {
	avatar := g.Game.On(g.Avatar)
	Speed.Set(avatar, g.Speed())
	if state := g.WalkState(); state != nil {
		state.Config.Speed = g.Speed()
		if g.lasting[Grant] != nil {
			state.Config.Speed = DashSpeed
		}
	}
}

// dash grants the locked mode. Inputs have no modes, so there it raises the speed for that long in server time.
func (g *Game) dash(e Event) (Event, bool) {
	if g.Plan.Inputs {
		g.lasting[Grant] = &spell{e, g.publishSpeed}
		g.publishSpeed()
	} else {
		g.Game.Grant(g.Avatar, e.Mode(), Time(e.For))
	}
	return e, true
}

func (g *Game) arm() {
	g.weapon = g.Game.Attach(g.Avatar, scripts.Weapon{
		Trigger: Trigger, Hitscan: true, Cooldown: ShotCooldown,
		OnFire: func(s *scripts.Shot) {
			if g.OnShot != nil {
				g.OnShot(s)
			}
		},
		OnHit: func(s *scripts.Shot, hit game.Hit) {
			if g.OnHit != nil {
				g.OnHit(s, hit)
			}
		},
	})
}

// shutDoors reports false if there are none, or they are shut already.
func (g *Game) shutDoors(e Event) bool {
	if g.lasting[Doors] != nil || !slices.ContainsFunc(g.Plan.Level, func(b Box) bool { return b.Door }) {
		return false
	}
	for i, b := range g.Plan.Level {
		if b.Door {
			g.Solids[i] = g.spawn(b)
		}
	}
	g.lasting[Doors] = &spell{e, func() {
		for i, b := range g.Plan.Level {
			if b.Door {
				g.Game.Despawn(g.Solids[i])
				g.Solids[i] = ecs.Entity{}
			}
		}
	}}
	return true
}

// freeAbove returns the first place, from a point upward, where the body is in no solid.
func (g *Game) freeAbove(at r3.Vec) r3.Vec {
	for at.Y = max(at.Y, 0); ; at.Y += 0.1 {
		free := true
		g.Game.Level().Overlap(Body.Collider(at), func(collision.ID) bool {
			free = false
			return false
		})
		if free {
			return at
		}
	}
}
