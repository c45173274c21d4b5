package snapshot

import (
	"encoding/json"
	"fmt"
	"net/netip"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/ticket"
)

// A Head is what a snapshot says of its room to those who do not have the game's code.
type Head struct {
	Type, Version string
	Tick          uint64
	TickRate      int

	Params                              host.Values
	Metadata                            map[string]string
	Listed                              []string
	Private, Locked, KeepOpen, Awaiting bool
}

// An Identity is who holds a seat, or whom one is held for.
type Identity struct {
	Key, User             string
	FormerUsers           []string
	Guest, Spectator, Bot bool
	Reserved              bool
	Address               netip.Addr
	Claims                ticket.Claims
	Options               map[string]string
	Data                  host.Values
	Secret                []string // the names of the claims and options that were left out
}

// Join returns the join that the identity came with, less its link.
func (i *Identity) Join() host.Join {
	return host.Join{
		Key: i.Key, User: i.User, FormerUsers: i.FormerUsers, Guest: i.Guest, Spectator: i.Spectator, Bot: i.Bot,
		Address: i.Address, Claims: i.Claims, Options: i.Options, Data: i.Data, Secret: i.Secret,
	}
}

// Describe reads what a server needs of a snapshot before it opens the room.
func Describe(data []byte) (host.Summary, error) {
	var room struct {
		Head
		Seats []struct {
			Identity
			Connected, Vacated bool
		}
		Expected []Identity
	}
	v, err := Open(data)
	if err == nil {
		err = v.Decode(&room, nil)
	}
	if err != nil {
		return host.Summary{}, fmt.Errorf("the snapshot cannot be read: %w", err)
	}
	summary := host.Summary{
		Type: room.Type, Version: room.Version, Tick: room.Tick, Params: room.Params,
		Status: host.Status{
			Metadata: room.Metadata, Listed: room.Listed, Private: room.Private, Locked: room.Locked, KeepOpen: room.KeepOpen, Awaiting: room.Awaiting,
		},
	}
	for _, s := range room.Seats {
		if !s.Bot && !s.Vacated {
			summary.Seats = append(summary.Seats, host.StoredSeat{Join: s.Join(), Connected: s.Connected})
		}
	}
	for _, held := range room.Expected {
		summary.Expected = append(summary.Expected, held.Join())
	}
	return summary, nil
}

// JSON returns a snapshot for a person to read. It cannot be turned back into one.
func JSON(data []byte) ([]byte, error) {
	v, err := Open(data)
	if err != nil {
		return nil, fmt.Errorf("the snapshot cannot be read: %w", err)
	}
	return json.Marshal(v.plain())
}
