package admission

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"github.com/umpire/umpire/internal/address"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/rooms"
	"github.com/umpire/umpire/internal/storage"
	"github.com/umpire/umpire/internal/wire"
)

// recheckEvery is how often a server in a cluster asks the directory about
// everyone who has a seat, since it may have missed the news of a ban.
const recheckEvery = 3 * time.Second

// A ban's subject is an account or a guest's id, or else a guest's address.
const userPrefix, addressPrefix = "user:", "address:"

// lifted is the end of the record that an unban leaves.
var lifted = time.Unix(0, 0)

// A banTarget is what a client can be banned by.
type banTarget struct {
	user   string // an account, a guest who stays, or ""
	guest  bool   // so their address counts too
	moving bool   // but not against one who is playing already
	client address.Client
}

func (c *caller) banTarget() banTarget {
	return banTarget{user: c.user(), guest: c.identity.User == "", moving: c.hello.Move != "", client: c.client}
}

func (t banTarget) subjects() (subjects []string) {
	if t.user != "" {
		subjects = append(subjects, userPrefix+t.user)
	}
	if t.guest && !t.moving {
		subjects = append(subjects, subjectOf("", t.client))
	}
	return subjects
}

// Bans keeps banned players out, and ends their seats. It is safe for concurrent use.
type Bans struct {
	Directory *directory.Member
	Rooms     *rooms.Table
	GuestBan  time.Duration // the longest that a ban on an address lasts
	Log       *slog.Logger
}

// Ban keeps an account or a guest out for a duration, or with 0 for ever.
func (b *Bans) Ban(user, reason string, duration time.Duration) {
	b.logBan(user, reason, duration)
	ban := newBan(userPrefix+user, reason, duration)
	if b.isGuest(user) {
		ban.Guest = user
	}
	b.Directory.Ban(ban)
}

// isGuest reports whether a user is a guest for one seat. It knows another server's by the form of their ids.
func (b *Bans) isGuest(user string) bool {
	_, known := b.Rooms.GuestAddress(user)
	return known && !storage.IsGuest(user) || guestID.MatchString(user) && !b.Rooms.Seated(user)
}

// Unban lifts the ban on an account or a guest.
func (b *Bans) Unban(user string) {
	b.Log.Info("unbanned", "user", user)
	b.Directory.Ban(directory.Ban{Subject: userPrefix + user, Until: lifted})
}

// banPlayer is a game's ban. It knows the address of a guest however long ago they
// left. It never shortens one in force: a penalty for leaving must not free a cheat.
func (b *Bans) banPlayer(user string, target banTarget, reason string, duration time.Duration) {
	ban := newBan(subjectOf(target.user, target.client), reason, duration)
	if b.wouldShorten(ban) {
		return
	}
	b.logBan(user, reason, duration)
	if target.user != "" {
		b.Directory.Ban(ban)
	}
	if target.guest {
		b.banAddress(target.client, user, ban, time.Now())
	}
}

func (b *Bans) logBan(user, reason string, duration time.Duration) {
	if user == "" || duration != 0 && duration < time.Millisecond {
		b.Log.Error("a ban keeps nobody out: give a user, and a duration with its unit, such as time.Hour, or 0 for ever", "user", user, "duration", duration)
		return
	}
	b.Log.Info("banned", "user", user, "reason", reason, "duration", duration)
}

// wouldShorten reports whether the known ban on the same subject has no end, or a later one.
func (b *Bans) wouldShorten(ban directory.Ban) bool {
	last, known := b.Directory.KnownBan(ban.Subject)
	return known && (last.Until.IsZero() || !ban.Until.IsZero() && last.Until.After(ban.Until))
}

func newBan(subject, reason string, duration time.Duration) directory.Ban {
	ban := directory.Ban{Subject: subject, Reason: reason}
	if duration != 0 {
		ban.Until = time.Now().Add(duration)
	}
	return ban
}

// banAddress turns a ban on a guest into one on their address, since they can
// always be a new guest. Addresses are shared and change hands, so it is kept short.
func (b *Bans) banAddress(client address.Client, guest string, ban directory.Ban, made time.Time) {
	if client.Shared {
		b.Log.Warn("a guest's address is a proxy's, so the ban ends only their seat; see Config.Proxies", "address", client.Addr)
		return
	}
	ban.Subject, ban.Guest = subjectOf("", client), guest
	if latest := made.Add(b.GuestBan); ban.Until.IsZero() || ban.Until.After(latest) {
		ban.Until = latest
	}
	if !ban.Until.Equal(lifted) && b.wouldShorten(ban) {
		return // another guest's ban at this address stands
	}
	b.Directory.Ban(ban)
}

// subjectOf returns what a ban on a client is recorded against. A proxy's address is never
// banned, so one that is was a player's, whatever headers it sends afterwards to pass for a proxy.
func subjectOf(account string, client address.Client) string {
	if account != "" {
		return userPrefix + account
	}
	return addressPrefix + address.Subscriber(client.Addr).String()
}

// WhoIsBanned returns the account or the guest that a ban in force is about, or "".
func WhoIsBanned(ban directory.Ban) string {
	if ban.Over(time.Now()) {
		return ""
	}
	if user, ok := strings.CutPrefix(ban.Subject, userPrefix); ok {
		return user
	}
	return ban.Guest
}

// Enforce acts on a ban that is news to this server. Other guests who are playing at a banned guest's address stay.
func (b *Bans) Enforce(ban directory.Ban) {
	user, ok := strings.CutPrefix(ban.Subject, userPrefix)
	if !ok {
		return
	}
	now := time.Now()
	why := banned(ban, now)
	client, guest := b.Rooms.GuestAddress(user)
	if guest {
		b.banAddress(client, user, ban, time.UnixMicro(ban.Made))
	}
	if guest && !storage.IsGuest(user) { // who is told of the ban on their address, since no other lasts
		why = &host.CloseError{Code: wire.CloseBanned, Reason: ban.Reason} // if only their seat ends
		if onAddress, known := b.Directory.KnownBan(subjectOf("", client)); known && !onAddress.Over(now) {
			onAddress.Reason = ban.Reason // their own, though a neighbour's ban may be the longer
			why = banned(onAddress, now)
		}
	}
	if !ban.Over(now) {
		b.Rooms.KickUser(user, why)
	}
}

// Recheck looks for bans that this server has missed, until ctx ends.
func (b *Bans) Recheck(ctx context.Context) {
	if !b.Directory.Clustered() {
		return
	}
	often := time.NewTicker(recheckEvery)
	defer often.Stop()
	for {
		select {
		case <-often.C:
		case <-ctx.Done():
			return
		}
		subjects := b.Rooms.Users()
		for i, user := range subjects {
			subjects[i] = userPrefix + user
		}
		b.Directory.FetchBans(ctx, subjects)
	}
}

// check refuses a banned client. While a shared directory is out of reach, only
// the bans that this server has heard of apply.
func (b *Bans) check(ctx context.Context, target banTarget) error {
	b.Directory.FetchBans(ctx, target.subjects())
	return b.checkKnown(target)
}

// checkKnown is check without a question to the directory, so it never waits.
func (b *Bans) checkKnown(target banTarget) error {
	for _, subject := range target.subjects() {
		if ban, known := b.Directory.KnownBan(subject); known && !ban.Over(time.Now()) {
			return banned(ban, time.Now())
		}
	}
	return nil
}
