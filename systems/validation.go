package systems

import (
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/movement"
	"github.com/umpire/umpire/internal/seat"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/internal/writes"
)

// validation goes through what each timeline released, in order, and commits what passes.
type validation struct {
	*core.Room
	referee *movement.Referee
	rpcs    *dispatch
	writes  *writes.Judge
	acting  []*core.Player
}

func newValidation(room *core.Room, referee *movement.Referee, rpcs *dispatch) *validation {
	return &validation{Room: room, referee: referee, rpcs: rpcs, writes: writes.NewJudge(room)}
}

func (s *validation) run() {
	for _, p := range s.Players {
		if p.Seat.Timeline.Due(0) != nil {
			s.acting = append(s.acting, p)
		}
	}
	// So that neither joining early nor claiming an earlier time wins a tie. Calls are dispatched in this order too.
	s.Ties.Shuffle(len(s.acting), func(i, j int) { s.acting[i], s.acting[j] = s.acting[j], s.acting[i] })
	for _, p := range s.acting {
		s.play(p)
	}
	clear(s.acting)
	s.acting = s.acting[:0]
	if !s.Early.Begun {
		s.referee.Travel()
	}
	s.writes.RunRules()
}

func (s *validation) play(p *core.Player) {
	called := false
	for i := 0; p.Seat.Timeline.Due(i) != nil; i++ {
		e := p.Seat.Timeline.Due(i)
		// A write or destroy must not overtake a call. If it waited a tick instead, a client that alternates them
		// would fall ever further behind. The calls of those before this player run too, or a write would jump the queue.
		if called && (e.Kind == wire.OpWrite || e.Kind == wire.OpDestroy) {
			s.writes.RunRules()
			s.rpcs.run()
			called = false
		}
		if p.Seat.Ended() {
			return
		}
		called = called || e.Kind == wire.OpCall
		s.validate(p, e)
	}
}

func (s *validation) validate(p *core.Player, e *seat.Entry) {
	switch e.Kind {
	case wire.OpMove:
		if s.Permits(p, e.Entity, components.MayMove, "move") {
			s.referee.Move(e)
		}
	case wire.OpInput:
		s.input(p, e)
	case wire.OpWrite:
		s.writes.Validate(p, e)
	case wire.OpCall:
		s.rpcs.enqueue(p, e)
	default:
		s.destroy(p, e.Entity)
	}
}

func (s *validation) input(p *core.Player, e *seat.Entry) {
	if !s.Permits(p, e.Entity, 0, "input") {
		return
	}
	if controller, _ := s.Controller(e.Entity); controller == nil {
		s.RefuseSpectator(p, e.Entity, "input")
		return
	}
	s.referee.Input(p, e)
}

func (s *validation) destroy(p *core.Player, e ecs.Entity) {
	if s.Permits(p, e, components.MayDestroy, "destroy") && e != s.Entity && s.Player(e) == nil && s.Game.Affords(p, core.ActDestroy, e) {
		s.ActFor(p, core.ActDestroy, func() { s.World.Despawn(e) })
	}
}
