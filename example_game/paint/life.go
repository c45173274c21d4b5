package paint

import (
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/scripts"
)

const (
	fullHealth = 4
	fullInk    = 50
	// Speeds in m/s. The other team's paint is sticky.
	runSpeed, miredSpeed = 8.0, 5.0
	// Ink comes back on one's own colour, by this much a beat, and faster for one who is not firing.
	beat                     = 100 * time.Millisecond
	firingRefill, restRefill = 0.2, 2.0
	underdogRefill           = 2 // times as fast, for a team that is far behind
	restAfter                = 250 * time.Millisecond

	exposedTime, healTime, respawnTime = 2 * time.Second, 3 * time.Second, 3 * time.Second
)

// A life is the script on a player's body. Each life is a new entity, so nothing of the last one lingers.
type life struct {
	*game.Scope
	moments
	arena  *arena
	player *game.Player
}

// moments are what a life remembers.
type moments struct{ FiredAt, HurtAt, ChargedUntil time.Duration }

// spawn gives a player a new body in their base, in place of any that they have.
func (a *arena) spawn(p *game.Player) {
	if old := a.lives[p.Entity()]; old != nil {
		a.Despawn(old.Entity())
	}
	may := components.MayMove
	if a.match().Phase == Countdown {
		may = 0 // the server holds everyone still, so nobody can start early
	}
	body := p.Spawn(may,
		ecs.With(a.startingPlace(p)),
		ecs.With(components.Standing(hitboxRadius, hitboxHeight)),
		ecs.With(Painter{Health: fullHealth, Speed: runSpeed, Shielded: true}),
	)
	a.hide(p, body)
	a.animate(body)
}

// animate attaches a body's scripts.
func (a *arena) animate(body ecs.Entity) {
	l := &life{arena: a, player: a.On(body).Owner(), moments: moments{FiredAt: -time.Hour}}
	// The page sends its own positions. These few lines are all that it takes to hold it to the rules.
	a.Attach(body,
		scripts.SpeedLimit{Max: runSpeed, Body: &character.Config{}},
		a.weapon(),
		l,
	)
}

// startingPlace lines teammates up across their base, facing the middle.
func (a *arena) startingPlace(p *game.Player) components.Transform {
	place := 0
	for _, other := range a.Players() {
		if other == p {
			break
		} else if other.Team() == p.Team() {
			place++
		}
	}
	base := bases[p.Team()]
	offset := [...]r3.Vec{{X: 1.8, Z: -0.3}, {X: -0.2, Z: -1.7}, {X: 0.2, Z: 1.8}, {X: -1.8, Z: 0.4}}[place%4]
	if p.Team() == blue {
		offset = r3.Scale(-1, offset)
	}
	return components.Transform{Position: r3.Add(base, offset), Rotation: facing(r3.Vec{X: width/2 - base.X})}
}

func (l *life) Attach(s *game.Scope) {
	l.Scope = s
	l.arena.lives[l.player.Entity()] = l
	s.OnDetach(func() { delete(l.arena.lives, l.player.Entity()) })

	s.Keep("life", &l.moments)
	kind.Set(s, "painter")
	ink.Set(s, fullInk)
	s.Every(beat, l.beat)
}

func (l *life) painter() *Painter { return ecs.Get[Painter](l.arena.World(), l.Entity()) }

// beat applies the paint underfoot, and the passing of time.
func (l *life) beat() {
	now, feet, state := l.arena.Now(), l.Transform().Position, l.painter()
	underfoot := l.arena.turf.colour(feet)

	var refill float32
	switch state.Charged = now < l.ChargedUntil; {
	case state.Charged:
		refill = fullInk
	case underfoot == l.Team() && now-l.FiredAt > restAfter:
		refill = restRefill
	case underfoot == l.Team():
		refill = firingRefill
	}
	if l.arena.match().trails(l.Team()) {
		refill *= underdogRefill
	}
	ink.Set(l, min(ink.Get(l)+refill, fullInk))

	// A base shelters its team, so that nobody can camp there. Firing drops the shield for a time.
	state.Shielded = apart(feet, bases[l.Team()]) <= baseRadius && now-l.FiredAt > exposedTime
	state.Stalled = l.player.Stalled()
	if now-l.HurtAt > healTime {
		state.Health = fullHealth
	}

	// The owner learns of a lower limit from Painter.Speed, and the server applies it only once they have.
	if state.Speed = runSpeed; underfoot != 0 && underfoot != l.Team() {
		state.Speed = miredSpeed
	}
	ecs.Get[components.SpeedLimit](l.arena.World(), l.Entity()).Max = state.Speed
}

// hurt takes a hit, and with the last of the health ends this life and arranges the next.
func (l *life) hurt(by *game.Player) {
	a, p, state := l.arena, l.player, l.painter()
	if state.Shielded {
		return
	}
	state.Health--
	l.HurtAt = a.Now()
	news := Hit{By: by.Entity(), Victim: p.Entity(), At: l.Transform().Position, Splatted: state.Health == 0}
	hitNews.Send(l, news) // on the body, so that it reaches only those who see it, as they draw it
	if !news.Splatted {
		return
	}
	splatNews.Send(a.Room, Splat{By: news.By, Victim: news.Victim})
	a.watchTeammate(p)
	a.Despawn(l.Entity())
	a.splash(by, news.At, splatRadius)
	a.record(by).Splats++
	a.record(p).Splatted++ // even if they are stalled, since a rival can go silent on purpose
	a.record(p).RespawnAt = (a.Now() + respawnTime).Seconds()
	a.On(p.Entity()).After(respawnTime, func() { a.respawn(p) }).Named("respawn")
}

func (a *arena) respawn(p *game.Player) {
	if a.lives[p.Entity()] == nil { // a new round may have come first
		a.spawn(p)
	}
}
