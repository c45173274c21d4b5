package address

import (
	"cmp"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/realclientip/realclientip-go"
)

// maxRemembered bounds how many unnamed proxies a Resolver remembers.
const maxRemembered = 1024

// The warnings. Each is logged once.
const (
	warnIgnored = "ignoring a forwarding header from a public address; if it is your proxy, name it in Config.Proxies, " +
		"or all its players share one address's limits and bans"
	warnUnnamed = "players arrive through a proxy that is not named, so limits and bans by address do not apply to them; " +
		"name it in Config.Proxies, or set Config.ProxyHeader or Config.ProxyHops"
	warnSilent = "a proxy did not pass on its client's address, so limits and bans by address do not apply to that client; " +
		"have it set the header, or name the one that it sets in Config.ProxyHeader"
	warnBalancer = "the last forwarded address is the load balancer's own, so limits and bans by address do not apply; " +
		"set Config.ProxyHops to 2, plus one for each proxy of yours behind it"
)

// A Resolver finds clients' addresses. It is safe for concurrent use.
type Resolver struct {
	named  set
	header string
	hops   int
	// entries[i] reads the header's entry that is i from its end.
	entries []realclientip.Strategy
	// hosted says that the operator described a proxy without giving its address.
	hosted bool
	onFly  bool
	log    *slog.Logger

	mu         sync.Mutex
	warned     map[string]bool
	forwarders map[netip.Addr]bool // private peers that have forwarded for others
	sharers    map[netip.Addr]bool // the subscribers that a Client has been Shared for
}

// NewResolver checks the settings. Its errors use their names in umpire.Config, and wrap advice that does not.
func NewResolver(config Config) (*Resolver, error) {
	named, err := config.proxies()
	if err != nil {
		return nil, err
	}
	header, err := config.header()
	if err != nil {
		return nil, err
	}
	r := &Resolver{
		named:      named,
		header:     header,
		hops:       config.Hops,
		hosted:     len(named) == 0 && (strings.TrimSpace(config.Header) != "" || config.Hops > 0),
		onFly:      os.Getenv("FLY_APP_NAME") != "",
		log:        cmp.Or(config.Log, slog.Default()),
		warned:     map[string]bool{},
		forwarders: map[netip.Addr]bool{},
		sharers:    map[netip.Addr]bool{},
	}
	if !isList(header) {
		r.hops = 1
		r.entries = append(r.entries, realclientip.Must(realclientip.NewSingleIPHeaderStrategy(header)))
		return r, nil
	}
	for i := range maxHops {
		r.entries = append(r.entries, realclientip.Must(realclientip.NewRightmostTrustedCountStrategy(header, i+1)))
	}
	return r, nil
}

// IsProxy reports whether a TCP peer may carry many players: it is believed, is
// in a published range of proxies, or is private and has forwarded for others.
func (r *Resolver) IsProxy(peer netip.Addr) bool {
	peer = plain(peer)
	if r.believes(peer) || published(peer) {
		return true
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.forwarders[peer]
}

// MayBeShared reports whether a ban on an address could fall on all of a proxy's players.
// Besides a proxy that is a peer, that is one further out, or one in the same IPv6 /64.
func (r *Resolver) MayBeShared(addr netip.Addr) bool {
	subscriber := Subscriber(addr)
	named := slices.ContainsFunc(r.named, func(proxies netip.Prefix) bool { return Subscriber(proxies.Addr()) == subscriber })
	if named || r.IsProxy(addr) {
		return true
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.sharers[subscriber]
}

// Names reports whether the operator listed a peer as a proxy.
func (r *Resolver) Names(peer netip.Addr) bool { return r.named.has(plain(peer)) }

func (r *Resolver) believes(peer netip.Addr) bool {
	return peer.IsLoopback() || r.named.has(peer) || r.hosted && (private(peer) || published(peer))
}

// Client returns who is behind a request. A Unix socket's peer counts as 127.0.0.1.
func (r *Resolver) Client(request *http.Request) Client {
	peer, overIP := parse(realclientip.RemoteAddrStrategy{}.ClientIP(nil, request.RemoteAddr))
	if !overIP {
		peer = localhost
	}
	if !r.believes(peer) {
		return r.stranger(peer, request)
	}
	if r.hops > 0 {
		if addr, ok := r.entry(request, r.hops-1); ok {
			return r.reported(addr, false)
		}
		// A list that is too short skipped an outer proxy. Its end is still a believed proxy's word.
	}
	if _, ok := r.entry(request, 0); ok {
		return r.follow(peer, request)
	}
	if overIP && !r.named.has(peer) && !published(peer) && !r.forwards(request) && (!peer.IsLoopback() || forThisMachine(request)) {
		return Client{Addr: peer} // a player on this machine or its network
	}
	return r.shared(peer, warnSilent)
}

// stranger judges a peer whose headers are not believed.
func (r *Resolver) stranger(peer netip.Addr, request *http.Request) Client {
	switch {
	case published(peer):
		return r.shared(peer, warnUnnamed)
	case !r.forwards(request):
	case private(peer):
		r.remember(r.forwarders, peer)
		return r.shared(peer, warnUnnamed)
	default:
		r.warn(peer, warnIgnored)
	}
	return Client{Addr: peer}
}

// follow reads the list from its end. Each proxy appends its own peer, so an
// entry is true if a believed proxy wrote it, and whatever comes before the
// first entry that is not such a proxy may be the client's invention.
func (r *Resolver) follow(peer netip.Addr, request *http.Request) Client {
	writer := peer
	for i := range r.entries {
		addr, ok := r.entry(request, i)
		if !ok {
			break
		}
		if addr == localhost || addr == netip.IPv6Loopback() || r.named.has(addr) {
			writer = addr
			continue
		}
		// Google and Fly.io append their own public address after the client's.
		if google.has(writer) || r.onFly && i == 0 && !peer.IsLoopback() {
			return r.shared(addr, warnBalancer)
		}
		_, more := r.entry(request, i+1)
		return r.reported(addr, more)
	}
	return r.shared(writer, warnSilent)
}

// reported judges an address that a believed proxy gave as its client's.
func (r *Resolver) reported(addr netip.Addr, forwards bool) Client {
	if published(addr) || private(addr) && forwards {
		return r.shared(addr, warnUnnamed)
	}
	return Client{Addr: addr}
}

func (r *Resolver) entry(request *http.Request, fromEnd int) (netip.Addr, bool) {
	if fromEnd >= len(r.entries) {
		return netip.Addr{}, false
	}
	return parse(r.entries[fromEnd].ClientIP(request.Header, ""))
}

func parse(text string) (netip.Addr, bool) {
	addr, err := netip.ParseAddr(text)
	return plain(addr), err == nil
}

// proxyHeaders are set by proxies and never by browsers.
var proxyHeaders = []string{forwardedFor, forwarded, "X-Real-Ip", "X-Forwarded-Proto", "X-Forwarded-Host", "Via", "Fly-Client-Ip", "Cf-Connecting-Ip"}

// forwards reports whether a request says that it was made for someone else.
func (r *Resolver) forwards(request *http.Request) bool {
	has := func(name string) bool { return len(request.Header[name]) > 0 }
	return has(r.header) || slices.ContainsFunc(proxyHeaders, has)
}

// forThisMachine reports whether a request names only local hosts. One that arrives over
// loopback for any other, or from a page on any other, came through a proxy or a tunnel.
func forThisMachine(request *http.Request) bool {
	page, err := url.Parse(request.Header.Get("Origin"))
	return local(&url.URL{Host: request.Host}) && (err != nil || local(page))
}

func local(u *url.URL) bool {
	host := strings.ToLower(u.Hostname())
	addr, _ := parse(host)
	return addr.IsLoopback() || addr.IsUnspecified() || host == "" || host == "localhost" || strings.HasSuffix(host, ".localhost")
}

func (r *Resolver) shared(addr netip.Addr, warning string) Client {
	r.warn(addr, warning)
	r.remember(r.sharers, Subscriber(addr))
	return Client{Addr: addr, Shared: true}
}

func (r *Resolver) warn(addr netip.Addr, warning string) {
	r.mu.Lock()
	warned := r.warned[warning]
	r.warned[warning] = true
	r.mu.Unlock()
	if !warned {
		r.log.Warn(warning, "address", addr, "header", r.header)
	}
}

func (r *Resolver) remember(proxies map[netip.Addr]bool, addr netip.Addr) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(proxies) == maxRemembered && !proxies[addr] {
		clear(proxies) // a live proxy is back with its next request
	}
	proxies[addr] = true
}
