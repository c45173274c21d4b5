// Package limits checks a server's limits, and counts what each address holds against them.
package limits

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/net"
)

// Settings is umpire.Limits, which documents the fields and converts to it.
type Settings struct {
	MessageBytes                       int
	MessagesPerSecond, BytesPerSecond  int
	Burst                              time.Duration
	StringBytes, BlobBytes, ListLength int
	Entities                           int
	PendingCalls, Spawns, ReplyBytes   int
	EventBytesPerSecond                int

	UnsentBytes int
	Silence     time.Duration
	Handshake   time.Duration

	PerAddress     int
	Connections    int
	JoinsPerSecond int
	AbandonedRooms int

	Rooms     int
	StuckRoom time.Duration
	GuestBan  time.Duration

	GuestsPerDay int
	GuestIdle    time.Duration

	Watchers int
}

// Limits are checked settings, with the defaults filled in.
type Limits struct {
	Settings
	spareLoopback bool
}

const (
	// smallestMessage leaves room for a hello with a ticket and a token.
	smallestMessage = 1 << 10
	// connectionsPerPlayer allows for a browser's six to one host, a socket and a retry.
	connectionsPerPlayer = 8
	// A duration below this is a number that was meant as seconds or milliseconds.
	shortestDuration = time.Millisecond
)

// New checks the settings. Its error names each wrong one.
func New(given Settings) (Limits, error) {
	l := Limits{given, cmp.Or(given.PerAddress, given.Connections, given.JoinsPerSecond, given.AbandonedRooms) == 0}
	room := host.DefaultLimits
	errs := []error{
		setCount("MessageBytes", &l.MessageBytes, room.MaxMessage),
		setCount("MessagesPerSecond", &l.MessagesPerSecond, 300),
		setCount("BytesPerSecond", &l.BytesPerSecond, 64<<10),
		SetDuration("Limits.Burst", &l.Burst, 20*time.Second),
		setCount("StringBytes", &l.StringBytes, room.Values.String),
		setCount("BlobBytes", &l.BlobBytes, room.Values.Bytes),
		setCount("ListLength", &l.ListLength, room.Values.List),
		setCount("Entities", &l.Entities, room.Entities),
		setCount("PendingCalls", &l.PendingCalls, room.PendingCalls),
		setCount("Spawns", &l.Spawns, room.Spawns),
		setCount("ReplyBytes", &l.ReplyBytes, room.ReplyBytes),
		setCount("EventBytesPerSecond", &l.EventBytesPerSecond, room.EventBytesPerSecond),
		setCount("UnsentBytes", &l.UnsentBytes, 8<<20),
		SetDuration("Limits.Silence", &l.Silence, 20*time.Second),
		SetDuration("Limits.Handshake", &l.Handshake, 10*time.Second),
		setCount("PerAddress", &l.PerAddress, 256),
		setCount("JoinsPerSecond", &l.JoinsPerSecond, 64),
		setCount("AbandonedRooms", &l.AbandonedRooms, 16),
		setCount("Rooms", &l.Rooms, 1024),
		SetDuration("Limits.StuckRoom", &l.StuckRoom, 20*time.Second),
		SetDuration("Limits.GuestBan", &l.GuestBan, time.Hour),
		setCount("GuestsPerDay", &l.GuestsPerDay, 2048),
		setCount("Watchers", &l.Watchers, 256),
	}
	if l.GuestIdle != 0 && l.GuestIdle < 24*time.Hour { // so that a count of days with no unit deletes nobody
		errs = append(errs, fmt.Errorf("umpire: Config.Limits.GuestIdle is %v: give at least a day, such as 365*24*time.Hour, or 0 to keep guests for ever", l.GuestIdle))
	}
	players := min(max(l.PerAddress, 1), 1<<24) // so that "no limit" does not overflow
	errs = append(errs, setCount("Connections", &l.Connections, connectionsPerPlayer*players))
	if l.MessageBytes > 0 && l.MessageBytes < smallestMessage {
		errs = append(errs, fmt.Errorf("umpire: Config.Limits.MessageBytes is %d: a hello needs at least %d", l.MessageBytes, smallestMessage))
	}
	return l, errors.Join(errs...)
}

// SetDuration checks a field of umpire.Config, and gives it its default if it is zero.
func SetDuration(name string, setting *time.Duration, byDefault time.Duration) error {
	*setting = cmp.Or(*setting, byDefault)
	if *setting < shortestDuration {
		return fmt.Errorf("umpire: Config.%s is %v: give a positive duration with its unit, such as 10*time.Second, or 0 for %v", name, *setting, byDefault)
	}
	return nil
}

func setCount(name string, setting *int, byDefault int) error {
	*setting = cmp.Or(*setting, byDefault)
	if *setting < 0 {
		return fmt.Errorf("umpire: Config.Limits.%s is %d: give a positive number, or 0 for %d", name, *setting, byDefault)
	}
	return nil
}

// OfRoom returns the limits that a room enforces.
func (l Limits) OfRoom() host.Limits {
	return host.Limits{
		Values:     wire.ValueLimits{String: l.StringBytes, Bytes: l.BlobBytes, List: l.ListLength},
		MaxMessage: l.MessageBytes, Entities: l.Entities, Silence: l.Silence,
		PendingCalls: l.PendingCalls, Spawns: l.Spawns, ReplyBytes: l.ReplyBytes, EventBytesPerSecond: l.EventBytesPerSecond,
	}
}

// OfSocket returns the limits that the transport enforces.
func (l Limits) OfSocket(origins []string) net.Config {
	return net.Config{
		Origins: origins, MaxMessageBytes: l.MessageBytes, MaxUnsentBytes: l.UnsentBytes, SilenceTimeout: l.Silence,
		MessagesPerSecond: l.MessagesPerSecond, BytesPerSecond: l.BytesPerSecond, Burst: l.Burst,
	}
}
