package admission

import (
	"context"
	"fmt"
	"net/netip"
	"strings"
	"time"

	"github.com/umpire/umpire/internal/address"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/inspector"
	"github.com/umpire/umpire/internal/storage"
)

// Operator is a server's bans as its inspector reaches them. It implements inspector.Bans.
type Operator struct {
	Bans      *Bans
	Addresses *address.Resolver
}

// Reach says what a ban on the target would keep out, or why it cannot be banned.
func (o Operator) Reach(target inspector.Target) (inspector.Reach, error) {
	client, here := o.Bans.Rooms.GuestAddress(target.User)
	longest := o.Bans.GuestBan.Seconds()
	switch {
	case target.Address.IsValid() && o.Addresses.MayBeShared(target.Address):
		return inspector.Reach{}, fmt.Errorf("%s is this machine's or a proxy's, so a ban on it could keep out every guest", target.Address)
	case target.Address.IsValid():
		return inspector.Reach{Kind: inspector.Address, Address: address.Subscriber(target.Address), LongestSeconds: longest}, nil
	case storage.IsGuest(target.User):
		return inspector.Reach{Kind: inspector.Lasting, Unknown: !here, LongestSeconds: longest}, nil
	case !o.Bans.isGuest(target.User):
		return inspector.Reach{Kind: inspector.Account, Unknown: !o.Bans.Rooms.Seated(target.User)}, nil
	case !here && !o.Bans.Directory.Clustered():
		return inspector.Reach{}, fmt.Errorf("no guest with the id %s has played here lately", target.User)
	case !here:
		return inspector.Reach{Kind: inspector.Guest, Unknown: true, LongestSeconds: longest}, nil
	case client.Shared:
		return inspector.Reach{Kind: inspector.Seat, Address: client.Addr}, nil
	}
	return inspector.Reach{Kind: inspector.Guest, Address: address.Subscriber(client.Addr), LongestSeconds: longest}, nil
}

// Ban keeps a target that Reach accepts out for a duration, or with 0 for as long as it can.
func (o Operator) Ban(ctx context.Context, target inspector.Target, reason string, duration time.Duration) {
	subject := o.fetch(ctx, target)
	if target.Address.IsValid() {
		o.Bans.banAddress(address.Client{Addr: target.Address}, "", newBan(subject, reason, duration), time.Now())
	} else {
		o.Bans.Ban(target.User, reason, duration)
	}
}

// Lift ends the ban on the target.
func (o Operator) Lift(ctx context.Context, target inspector.Target) {
	o.Bans.Directory.Ban(directory.Ban{Subject: o.fetch(ctx, target), Until: lifted})
}

// fetch returns a target's subject. It learns the cluster's record on that first, so that the next one counts as later.
func (o Operator) fetch(ctx context.Context, target inspector.Target) string {
	subject := subjectOf(target.User, address.Client{Addr: target.Address})
	o.Bans.Directory.FetchBans(ctx, []string{subject})
	return subject
}

// List returns the bans in force. The id of a guest for one seat never comes back, so theirs shows only as the one on their address.
func (o Operator) List(ctx context.Context) (bans []inspector.Ban, complete bool) {
	records, complete := o.Bans.Directory.BansInForce(ctx)
	for _, record := range records {
		ban := inspector.Ban{Guest: record.Guest, Reason: record.Reason, Made: time.UnixMicro(record.Made), Until: record.Until}
		user, onUser := strings.CutPrefix(record.Subject, userPrefix)
		switch {
		case !onUser:
			ban.Address, _ = netip.ParseAddr(strings.TrimPrefix(record.Subject, addressPrefix)) // subjectOf wrote it
		case record.Guest != "":
			continue
		default:
			ban.User = user
		}
		bans = append(bans, ban)
	}
	return bans, complete
}
