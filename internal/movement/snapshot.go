package movement

import (
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
)

// Saved is what a snapshot holds of the referee: the accounts that outlast a connection, so that a restart refills none.
type Saved struct {
	Movers  []savedMover
	Drivers []savedDriver
}

// accounts are those that a mover and a driver both have.
type accounts struct {
	entity    ecs.Entity
	owner     ecs.Entity // as last observed, like the next two
	teleports uint32
	frozen    bool
	epoch     uint32
	time      timeBudget
	rate      moveRate
	hang      hang
	stance    stance
}

type savedMover struct {
	accounts
	claims, head budget
	loan         stepLoan
	momentum     momentum
	flight       flight
	coyote       coyote
	push         push
	movedAt      time.Duration
	justPlaced   bool
}

type savedDriver struct {
	accounts
	placed   components.Transform
	standing bool
	pushed   r3.Vec
	ground   ground
}

func entityOf(p *core.Player) ecs.Entity {
	if p == nil {
		return ecs.Entity{}
	}
	return p.Entity
}

// Save returns the referee's accounts. It observes nothing, so it changes no play.
func (r *Referee) Save() (saved Saved) {
	for _, m := range r.movers {
		if r.room.World.Alive(m.entity) {
			saved.Movers = append(saved.Movers, savedMover{
				accounts{m.entity, entityOf(m.owner), m.teleports, m.frozen, m.ledger.epochs, m.time, m.rate, m.hang, m.stance},
				m.claims, m.head, m.loan, m.momentum, m.flight, m.coyote, m.push, m.movedAt, m.justPlaced,
			})
		}
	}
	for _, d := range r.drivers {
		if d.sim != nil && r.room.World.Alive(d.entity) {
			saved.Drivers = append(saved.Drivers, savedDriver{
				accounts{d.entity, entityOf(d.owner), d.teleports, d.frozen, d.epoch, d.time, d.rate, d.hang, d.stance}, d.placed, d.standing, d.pushed, d.ground,
			})
		}
	}
	return saved
}

// EachSimulation visits the entities that inputs drive. Unlike Simulation, it takes in none of the game's writes.
func (r *Referee) EachSimulation(visit func(ecs.Entity, core.Simulation)) {
	for _, d := range r.drivers {
		if d.sim != nil && r.room.World.Alive(d.entity) {
			visit(d.entity, d.sim)
		}
	}
}

// Load gives a new referee the accounts, once the game has had its entities driven again. Each begins a new epoch.
func (r *Referee) Load(saved Saved) {
	r.room.RefreshLevel()
	r.scenery.trails = nil // every owner is to be sent the level as it is
	for _, was := range saved.Movers {
		if r.room.World.Alive(was.entity) {
			r.loadMover(was)
		}
	}
	var order []ecs.Entity
	for _, was := range saved.Drivers {
		order = append(order, was.entity)
		if !r.Drives(was.entity) {
			continue
		}
		d := r.driverOf.Get(was.entity)
		d.teleports, d.frozen, d.epoch, d.time, d.rate, d.hang = was.teleports, was.frozen, was.epoch, was.time, was.rate, was.hang
		d.placed, d.standing, d.pushed, d.ground, d.owner = was.placed, was.standing, was.pushed, was.ground, r.room.Player(was.owner)
		d.stance = was.stance
		if d.owner != nil {
			d.connection = d.owner.Connection
		}
		d.restart()
	}
	core.Arrange(r.drivers, func(d *driver) ecs.Entity { return d.entity }, order)
}

func (r *Referee) loadMover(was savedMover) {
	r.Track(was.entity)
	m := r.moverOf.Get(was.entity)
	m.teleports, m.frozen, m.ledger.epochs, m.time, m.rate, m.hang = was.teleports, was.frozen, was.epoch, was.time, was.rate, was.hang
	m.claims, m.head, m.loan, m.flight, m.coyote, m.push = was.claims, was.head, was.loan, was.flight, was.coyote, was.push
	m.movedAt, m.justPlaced, m.stance, m.seen = was.movedAt, was.justPlaced, was.stance, r.room.Tick
	for i := range m.push.impulses { // the room may tick at another rate now
		m.push.impulses[i].tick = min(m.push.impulses[i].tick, r.room.Tick)
	}
	if owner := r.bind(m); owner != nil && owner.Entity == was.owner {
		m.owner, m.connection = owner, owner.Connection
		m.restart(false)
		m.momentum = was.momentum
		m.publish()
	}
}
