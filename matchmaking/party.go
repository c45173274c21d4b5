package matchmaking

import (
	"slices"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
)

// maxDismissed bounds the users whom a party keeps out. The oldest are forgotten.
const maxDismissed = 256

var errNotLeader = &game.Error{Code: "not-leader", Message: "Only the party's leader can do that."}

// A Party is a private [Lobby] whose players search together, and so share a team. Its code is the room's invite.
type Party struct {
	*Lobby
	dismissed []string
}

// NewParty makes a room a party. Call it in Setup, and include [PartySchema] in the type's Schema.
//
// The first to join leads, and after them whoever has been there longest. Only the leader starts a search.
// Anyone may cancel it, and it ends if someone joins or leaves.
func NewParty(r *game.Room, queues ...Queue) *Party {
	party := &Party{Lobby: NewLobby(r, queues...)}
	r.SetPrivate(true)
	r.OnAdmit(func(a *game.Applicant) error {
		if slices.Contains(party.dismissed, a.User) {
			return &game.Error{Code: "dismissed", Message: "You were removed from this party."}
		}
		return nil
	})
	r.OnJoin(party.join)
	r.OnLeave(func(p *game.Player) {
		if p == party.leader {
			party.SetLeader(append(party.Members(), nil)[0])
		}
	})
	party.OnSearch(func(caller *game.Player, s *Search) error {
		if caller != party.leader {
			return errNotLeader
		}
		s.Players = party.Members()
		return nil
	})
	Promote.Handle(r, party.asLeader(party.SetLeader))
	Dismiss.Handle(r, party.asLeader(party.dismiss))
	return party
}

// Members returns the party's people, in order of joining. Spectators and bots are none.
func (party *Party) Members() []*game.Player {
	return slices.DeleteFunc(slices.Clone(party.room.Players()), func(p *game.Player) bool { return p.Bot || p.Spectator })
}

// Leader returns the leader, or nil while the party is empty.
func (party *Party) Leader() *game.Player { return party.leader }

// SetLeader makes a member the leader.
func (party *Party) SetLeader(p *game.Player) {
	var entity ecs.Entity
	if p != nil {
		entity = p.Entity()
	}
	party.leader = p
	Leader.Set(party.room, entity)
}

func (party *Party) join(p *game.Player) {
	if p.Bot || p.Spectator {
		return
	}
	if back, _ := homecomingParam.Of(p); back.Leader || party.leader == nil {
		party.SetLeader(p)
	}
	if party.tickets[p] != nil { // they are back in the search that they left in
		return
	}
	for _, member := range party.Members() {
		if t := party.tickets[member]; t != nil && !t.moving {
			party.end(t, errChanged)
		}
	}
}

// asLeader returns the handler of a call in which the leader names another member.
func (party *Party) asLeader(act func(*game.Player)) func(*game.Call, ecs.Entity) error {
	return func(c *game.Call, who ecs.Entity) error {
		member := party.room.Player(who)
		switch {
		case c.Player != party.leader:
			return errNotLeader
		case member == c.Player || !slices.Contains(party.Members(), member):
			return &game.Error{Code: "not-found", Message: "That is no other member of the party."}
		}
		act(member)
		return nil
	}
}

func (party *Party) dismiss(p *game.Player) {
	party.dismissed = append(party.dismissed, p.User)
	party.dismissed = party.dismissed[max(len(party.dismissed)-maxDismissed, 0):]
	if t := party.tickets[p]; t != nil && !t.moving {
		party.end(t, errChanged)
	}
	p.Kick("The leader removed you from the party.")
}
