package matchmaking

import (
	"net/netip"
	"slices"
	"time"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
)

const (
	// maxDismissed bounds the users whom a party keeps out. The oldest are forgotten.
	maxDismissed = 256
	// addressTime is how long a dismissal also keeps out new guests from that address, who may be the same person or a classmate.
	addressTime = 10 * time.Minute
)

var errNotLeader = &game.Error{Code: "not-leader", Message: "Only the party's leader can do that."}

// A Party is a private [Lobby] whose players search together, and so share a team. Its code is the room's invite.
type Party struct {
	*Lobby
	dismissed []dismissal
}

type dismissal struct {
	user    string
	address netip.Addr // zero if it is not known
	at      time.Duration
}

// NewParty makes a room a party. Call it in Setup, and include [PartySchema] in the type's Schema.
//
// The first to join leads, and after them whoever has been there longest. Only the leader starts a search.
// Anyone may cancel it, and it ends if someone joins or leaves. While its members are in a match,
// the room keeps their seats, and is paused if it is empty.
func NewParty(r *game.Room, queues ...Queue) *Party {
	party := &Party{Lobby: NewLobby(r, queues...)}
	switch restored := r.Keep("dismissed", &party.dismissed); {
	case !restored:
		r.SetPrivate(true)
	case party.leader == nil:
		party.SetLeader(append(party.Members(), nil)[0])
	}
	r.OnAdmit(party.admit)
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
	Promote.Handle(r, party.asLeader(func(p *game.Player) error {
		party.SetLeader(p)
		return nil
	}))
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
	if party.leader == p || party.leader == nil {
		party.SetLeader(p)
	}
	if party.tickets[p] != nil { // they are back in the search that they left in
		return
	}
	for _, member := range party.Members() {
		if t := party.waiting(member); t != nil {
			party.end(t, errChanged)
		}
	}
}

// asLeader returns the handler of a call in which the leader names another member.
func (party *Party) asLeader(act func(*game.Player) error) func(*game.Call, ecs.Entity) error {
	return func(c *game.Call, who ecs.Entity) error {
		member := party.room.Player(who)
		switch {
		case c.Player != party.leader:
			return errNotLeader
		case member == c.Player || !slices.Contains(party.Members(), member):
			return &game.Error{Code: "not-found", Message: "That is no other member of the party."}
		}
		return act(member)
	}
}

func (party *Party) dismiss(p *game.Player) error {
	if t := party.waiting(p); t != nil {
		party.end(t, errChanged)
	} else if party.tickets[p] != nil { // or a leader could dodge, and have another pay for it
		return errTooLate
	}
	address, _ := games.Origin(&p.Applicant)
	party.dismissed = append(party.dismissed, dismissal{p.User, address, party.room.Now()})
	party.dismissed = party.dismissed[max(len(party.dismissed)-maxDismissed, 0):]
	p.Kick("The leader removed you from the party.")
	return nil
}

func (party *Party) admit(a *game.Applicant) error {
	address, guest := games.Origin(a)
	newGuest := guest && address.IsValid() && !a.Reserved && party.away.trips[a.User] == nil
	for _, d := range party.dismissed {
		if d.user == a.User {
			return &game.Error{Code: "dismissed", Message: "You were removed from this party."}
		}
		if newGuest && d.address == address && party.room.Now()-d.at < addressTime {
			return &game.Error{Code: "dismissed", Message: "Someone on your network was removed from this party. Sign in, or ask for a new party."}
		}
	}
	return nil
}
