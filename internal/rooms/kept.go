package rooms

import (
	"time"

	"github.com/umpire/umpire/internal/address"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/storage"
	"github.com/umpire/umpire/internal/ticket"
)

// kept is what only the table knows of a room that is put away. It goes into the store as JSON, and
// later releases read it, so a field may be added but never renamed. It has tokens only as their hashes.
type kept struct {
	Opener   address.Client
	Seats    []keptSeat
	Reserved []keptReservation
}

type keptSeat struct {
	Key, User                 string
	Guest, Spectator, Lasting bool
	Client                    address.Client
	Claims                    ticket.Claims
	Filter, Options           map[string]string
	Via                       []string
	Since                     time.Time
	Next, Unproven            []byte
}

type keptReservation struct {
	Key, User string
	Spectator bool
	Data      host.Values
	Left      time.Duration
}

// The methods here need Table.mu.

// keep leaves out a seat that the room has yet to welcome. Its client is sent to another room.
func (r *room) keep() (k kept, users []string) {
	k.Opener = r.opener
	for _, s := range r.seats {
		if !s.welcomed {
			continue
		}
		seat := keptSeat{
			Key: s.key, User: s.user, Guest: s.guest, Spectator: s.spectator, Lasting: s.holder.lasting,
			Client: s.client, Claims: s.claims, Options: s.options, Filter: s.holder.filter, Via: s.holder.via, Since: s.holder.since,
		}
		next, unproven := s.claim.next, s.claim.unproven
		seat.Next = next[:]
		if r.table.tokens.seats[unproven] == s {
			seat.Unproven = unproven[:]
		}
		k.Seats, users = append(k.Seats, seat), append(users, s.user)
	}
	for _, held := range r.reserved {
		k.Reserved = append(k.Reserved, keptReservation{held.key, held.User, held.Spectator, held.Data, time.Until(held.lapses)})
	}
	return k, users
}

// reseat gives a restored room one of its seats. It counts against its address even past the limit, since it is no new player.
func (r *room) reseat(k keptSeat) *seat {
	t := r.table
	s := &seat{room: r, key: k.Key, user: k.User, guest: k.Guest, client: k.Client, spectator: k.Spectator, claims: k.Claims, options: k.Options, welcomed: true}
	s.holder = t.newHolder(Arrival{Lasting: k.Lasting, Filter: k.Filter, Join: host.Join{User: k.User}})
	s.holder.via, s.holder.since = k.Via, k.Since
	r.seats[s.key], t.users[s.user] = s, append(t.users[s.user], s)
	r.count(s.spectator, 1)
	t.seats.Exceed(s.client)
	t.tokens.restore(s, k.Next, k.Unproven)
	return s
}

func (r *room) reserveAgain(k keptReservation) {
	held := r.newReservation(host.Booking{User: k.User, Spectator: k.Spectator, Data: k.Data, For: k.Left})
	held.key = k.Key
	held.startClock()
}

// recordOf names a room in the store, or is zero if the room cannot be kept there.
func (t *Table) recordOf(kind *host.Type, id, invite, name string) storage.StoredRoom {
	if !t.Keeps(kind) {
		return storage.StoredRoom{}
	}
	return storage.StoredRoom{ID: id, Invite: invite, Type: kind.Name, Name: name, Build: kind.Build()}
}

// Keeps reports whether the rooms of a type can outlive this server. It needs no lock, and the type may be nil.
func (t *Table) Keeps(kind *host.Type) bool {
	return kind != nil && kind.Snapshots && t.config.Saves != nil
}
