package inspector

import (
	"cmp"
	"context"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"
)

// longestBan keeps a duration far from overflow, which would turn a ban into a lift.
const longestBan = 100 * 365 * 24 * time.Hour

// Bans are a server's, and its cluster's.
type Bans interface {
	// Reach says what a ban on the target would keep out. Its error tells an operator why there can be none.
	Reach(Target) (Reach, error)
	// Ban keeps the target out for a duration, or with 0 for as long as it can.
	Ban(ctx context.Context, target Target, reason string, duration time.Duration)
	Lift(context.Context, Target)
	// List returns the bans in force. They are not complete while the directory is out of reach.
	List(context.Context) (bans []Ban, complete bool)
}

// A Target has either a user, which is an account or a guest's id, or an address.
type Target struct {
	User    string     `json:"user,omitempty"`
	Address netip.Addr `json:"address,omitzero"`
}

func (t Target) name() string {
	if t.Address.IsValid() {
		return t.Address.String()
	}
	return t.User
}

// A Kind says what a ban falls on.
type Kind string

// The kinds of ban.
const (
	Account Kind = "account" // its seats end, and it cannot join
	Address Kind = "address" // new guests cannot join from it
	Guest   Kind = "guest"   // their seat ends, and their address is banned
	Lasting Kind = "lasting" // a guest who stays: as an account, and their address too if it is known
	Seat    Kind = "seat"    // a guest's seat ends, and no more, since their address is a proxy's
)

// A Reach is what a ban would do.
type Reach struct {
	Kind           Kind       `json:"kind"`
	Address        netip.Addr `json:"address,omitzero"`
	LongestSeconds float64    `json:"longestSeconds"`   // of the ban on an address, or 0 if there is none
	Unknown        bool       `json:"unknown,omitzero"` // no seat on this server is the user's, so it may be mistyped
}

// A Ban is in force, on an account or an address.
type Ban struct {
	Target
	Guest  string    `json:"guest"` // who earned an address its ban, if anybody
	Reason string    `json:"reason"`
	Made   time.Time `json:"made"`
	Until  time.Time `json:"until,omitzero"` // zero for ever
}

func (in *Inspector) listBans(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), patience)
	defer cancel()
	bans, complete := in.bans.List(ctx)
	matches := searchOf(r)
	bans = slices.DeleteFunc(bans, func(b Ban) bool { return !matches(b.name(), b.Guest, b.Reason) })
	slices.SortFunc(bans, func(a, b Ban) int {
		return cmp.Or(b.Made.Compare(a.Made), cmp.Compare(a.User, b.User), a.Address.Compare(b.Address))
	})
	reply(w, object{"bans": bans[:min(len(bans), maxRows)], "found": len(bans), "complete": complete})
}

// A banOrder is the body of each request about one target.
type banOrder struct {
	Target
	Reason  string
	Seconds float64
	Forever bool
}

// readBanOrder decodes a request's body, or answers with why it could not.
func readBanOrder(w http.ResponseWriter, r *http.Request) (order banOrder, ok bool) {
	typed := struct {
		*banOrder
		Address string `json:"address"` // as text, since netip's error is not one for an operator
	}{banOrder: &order}
	if !readOrder(w, r, &typed) {
		return order, false
	}
	order.Address, _ = netip.ParseAddr(typed.Address) // checked below
	switch {
	case (order.User == "") == (typed.Address == ""):
		http.Error(w, `give either a "user" or an "address"`, http.StatusBadRequest)
	case order.User == "" && !order.Address.IsValid():
		http.Error(w, "give one address, such as 192.0.2.1 or 2001:db8::1, with no port or range", http.StatusBadRequest)
	default:
		return order, true
	}
	return order, false
}

// readReach also refuses a target that cannot be banned.
func (in *Inspector) readReach(w http.ResponseWriter, r *http.Request) (order banOrder, reach Reach, ok bool) {
	order, ok = readBanOrder(w, r)
	if !ok {
		return order, reach, false
	}
	reach, err := in.bans.Reach(order.Target)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
	return order, reach, err == nil
}

func (in *Inspector) serveReach(w http.ResponseWriter, r *http.Request) {
	if _, reach, ok := in.readReach(w, r); ok {
		reply(w, reach)
	}
}

func (in *Inspector) ban(w http.ResponseWriter, r *http.Request) {
	order, reach, ok := in.readReach(w, r)
	if !ok {
		return
	}
	// A ban with no end must be asked for by name, and not come from a field that was left out.
	timed := order.Seconds >= 1 && order.Seconds <= longestBan.Seconds()
	if order.Forever && order.Seconds != 0 || !order.Forever && !timed {
		http.Error(w, `give either "seconds", from 1 to 100 years' worth, or "forever": true`, http.StatusBadRequest)
		return
	}
	reason, duration := strings.TrimSpace(order.Reason), time.Duration(order.Seconds*float64(time.Second))
	in.bans.Ban(r.Context(), order.Target, reason, duration)
	in.log.Info("the inspector made a ban", "on", order.name(), "kind", reach.Kind, "reason", reason, "duration", duration, "from", r.RemoteAddr)
	reply(w, reach)
}

func (in *Inspector) lift(w http.ResponseWriter, r *http.Request) {
	if order, ok := readBanOrder(w, r); ok {
		in.bans.Lift(r.Context(), order.Target)
		in.log.Info("the inspector lifted a ban", "on", order.name(), "from", r.RemoteAddr)
		reply(w, object{})
	}
}
