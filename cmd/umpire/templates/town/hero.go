package main

import (
	"slices"
	"strconv"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/scripts"
)

const (
	heroRadius = 5.0
	swordReach = 30.0
	swingTime  = 350 * time.Millisecond
	mercyTime  = 800 * time.Millisecond // after a wound, in which there is no other
	fallenTime = 2500 * time.Millisecond
	maxName    = 16
	maxChat    = 120
	looks      = 6 // the sprites hero0 to hero5
)

// The page moves its own hero with this, and the server checks each step against it.
var walker = character.Config{Radius: heroRadius, Speed: 84}

// A Profile is what a player keeps between rooms, visits and restarts.
type Profile struct {
	Name  string
	Look  int
	Items Items
	Wins  int
}

// Health is in hearts.
type Health struct{ Now, Max int16 }

// A Line is something said in the chat.
type Line struct {
	Speaker    ecs.Entity
	Name, Text string
}

var (
	profile = game.NewSave[Profile]("profile")

	name   = game.NewProp[string]("name", game.Writable) // on each player
	health = game.NewProp[Health]("health")              // on heroes and monsters

	// A player calls these on their hero.
	swing = game.NewRPC[float32]("swing") // at an angle
	drink = game.NewRPC[struct{}]("drink")
	say   = game.NewRPC[string]("say")

	swung = game.NewEvent[float32]("swung", game.Fleeting)
	hurt  = game.NewEvent[int16]("hurt", game.Fleeting) // by how much
	said  = game.NewEvent[Line]("said")
	told  = game.NewEvent[string]("told") // the game's own news
)

var names = []string{"Ash", "Bryn", "Cleo", "Dara", "Edda", "Finn", "Gale", "Hob", "Ivy", "Juno", "Kit", "Lark", "Moss", "Nell", "Otto", "Pip", "Rook", "Sage", "Tam", "Wren"}

// A hero is a player in one room. Its scope is that of their body.
type hero struct {
	*game.Scope
	*Profile
	doings
	w      *world
	player *game.Player
}

// doings are what a hero has in this room alone.
type doings struct {
	Body, Hand, Hat ecs.Entity
	SafeUntil       time.Duration
	Asked           *game.Player // to trade
	AskedAt         time.Duration
	Trade           *trade
}

// addHero gives a player a body, unless they have one from a snapshot, and its scripts.
func (w *world) addHero(p *game.Player) {
	h := &hero{Profile: profile.Of(p), w: w, player: p}
	if !w.On(p.Entity()).Keep("hero", &h.doings) {
		h.arrive()
	}
	w.Attach(p.Entity(), scripts.Text{Prop: name, Max: maxName}).AfterWrite(func([]string) { h.Name = name.Get(p) })
	h.Scope = w.Attach(h.Body, scripts.SpeedLimit{Body: &walker})
	if !h.alive() {
		h.lie()
	}

	w.heroes = append(w.heroes, h)
	h.OnDetach(func() {
		h.endTrade()
		w.heroes = slices.DeleteFunc(w.heroes, func(other *hero) bool { return other == h })
	})
	swing.Handle(h, h.swing, game.Require(h.standing), game.Cooldown(swingTime))
	drink.Handle(h, h.drink, game.Require(h.standing))
	say.Handle(h, h.say, game.RateLimit(0.5, 4))
	h.handleTrading()
}

func (h *hero) arrive() {
	w, p := h.w, h.player
	if h.Name == "" {
		h.Name, h.Look = names[w.Rand().IntN(len(names))], w.Rand().IntN(looks)
	}
	name.Set(p, h.Name)
	p.SetTeam(party)
	w.Give(p.Entity(), p, components.MayWrite)
	h.Body = p.Spawn(components.MayMove, ecs.With(components.Transform{Position: w.arrival(p)}),
		ecs.With(components.Hitbox{Shape: collision.Sphere(heroRadius)}))
	h.Scope = w.On(h.Body)
	sprite.Set(h, "hero"+strconv.Itoa(h.Look))
	h.equip()
	h.heal(health.Get(h).Max)
}

// heroOf returns a player's hero.
func (w *world) heroOf(p *game.Player) *hero {
	return w.heroes[slices.IndexFunc(w.heroes, func(h *hero) bool { return h.player == p })]
}

func (h *hero) at() r3.Vec       { return h.Transform().Position }
func (h *hero) alive() bool      { return !h.Detached() && health.Get(h).Now > 0 }
func (h *hero) tell(news string) { told.SendTo(h.w, news, h.player) }

// inPlay reports whether monsters may go for a hero. They start no attack on one whose link has gone silent.
// One that has begun still lands, or a cheat would fall silent between swings.
func (h *hero) inPlay() bool { return h.alive() && !h.player.Stalled() }

func (h *hero) standing(*game.Call) error {
	if !h.alive() {
		return refuse("You have fallen.")
	}
	return nil
}

// swing strikes the monsters that were in reach as this player saw them.
func (h *hero) swing(c *game.Call, angle float32) error {
	swung.Send(h, angle)
	blade := circle(r3.Add(c.Position, along(float64(angle), 0.45*swordReach)), 0.55*swordReach)
	for _, e := range slices.Collect(c.Rewind().Overlap(blade)) {
		// The blade's middle may lie beyond a thin wall.
		if m := ecs.Get[*monster](h.w.World(), e); m != nil && h.w.inSight(c.Position, (*m).at()) {
			(*m).wound(h, catalogue[h.Items.weapon()].Damage)
		}
	}
	return nil
}

func (h *hero) drink(*game.Call, struct{}) error {
	life := health.Get(h)
	if life.Now == life.Max {
		return refuse("You are not hurt.")
	}
	if !h.pay(Items{"potion": 1}) {
		return refuse("You have no potion.")
	}
	h.heal(life.Max)
	return nil
}

func (h *hero) say(_ *game.Call, text string) error {
	if text = scripts.CleanText(text, maxChat); text != "" {
		said.Send(h.w, Line{Speaker: h.Entity(), Name: h.Name, Text: text})
	}
	return nil
}

func (h *hero) heal(hearts int16) {
	life := health.Get(h)
	health.Set(h, Health{Now: min(life.Now+hearts, life.Max), Max: life.Max})
}

func (h *hero) wound(hearts int16) {
	if !h.alive() || h.w.Now() < h.SafeUntil {
		return
	}
	h.SafeUntil = h.w.Now() + mercyTime
	hearts = min(hearts, health.Get(h).Now)
	h.heal(-hearts)
	hurt.Send(h, hearts)
	if !h.alive() {
		h.fall()
	}
}

// fall costs a hero a quarter of their coins, and sends them home.
func (h *hero) fall() {
	h.pay(Items{"coin": h.Items["coin"] / 4})
	told.Send(h.w, h.Name+" has fallen.")
	h.lie()
}

func (h *hero) lie() {
	release := h.w.Freeze(h.Entity())
	h.After(fallenTime, func() {
		h.player.Move(game.Destination{Type: "village", Any: true}, func(err error) {
			if err != nil && !h.Detached() { // so they get up at this room's door
				release()
				h.heal(health.Get(h).Max)
				h.w.Teleport(h.Entity(), h.w.ground.Marker("start").Position)
			}
		})
	})
}
