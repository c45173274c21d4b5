package umpire

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// proxies are the peers whose forwarding headers are believed.
type proxies []netip.Prefix

func parseProxies(list []string) (proxies, error) {
	var parsed proxies
	for _, text := range list {
		text = strings.TrimSpace(text)
		if addr, err := netip.ParseAddr(text); err == nil {
			addr = plain(addr)
			parsed = append(parsed, netip.PrefixFrom(addr, addr.BitLen()))
		} else if prefix, err := netip.ParsePrefix(text); err == nil {
			parsed = append(parsed, prefix)
		} else {
			return nil, fmt.Errorf(`umpire: Config.Proxies has %q: give an IP address or a range, such as "127.0.0.1" or "10.0.0.0/8"`, text)
		}
	}
	return parsed, nil
}

func (p proxies) has(addr netip.Addr) bool {
	return slices.ContainsFunc(p, func(prefix netip.Prefix) bool { return prefix.Contains(addr) })
}

// client returns the address behind a request. Each proxy appends its peer to
// X-Forwarded-For, so the client is the last entry that is not a named proxy;
// whatever comes before that is the client's own invention.
func (p proxies) client(r *http.Request) netip.Addr {
	addr, ok := parseAddress(r.RemoteAddr)
	if !ok {
		addr = netip.AddrFrom4([4]byte{127, 0, 0, 1}) // a Unix socket's peer is on this machine
	}
	if !p.has(addr) {
		return addr
	}
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		before, ok := parseAddress(hop)
		if !ok {
			break
		}
		if addr = before; !p.has(addr) {
			break
		}
	}
	return addr
}

func parseAddress(text string) (netip.Addr, bool) {
	text = strings.TrimSpace(text)
	if withPort, err := netip.ParseAddrPort(text); err == nil {
		return plain(withPort.Addr()), true
	}
	addr, err := netip.ParseAddr(text)
	return plain(addr), err == nil
}

func plain(addr netip.Addr) netip.Addr { return addr.Unmap().WithZone("") }

// subscriber returns what limits and bans count as one address. An IPv6
// customer is given a whole /64, and can pick any address in it.
func subscriber(addr netip.Addr) netip.Addr {
	if addr.Is4() || addr.IsLoopback() {
		return addr
	}
	return netip.PrefixFrom(addr, 64).Masked().Addr()
}

// A quota counts one kind of thing for each subscriber. Server.mu guards it.
type quota struct {
	most         int
	freeLoopback bool
	used         map[netip.Addr]int
}

func (q *quota) full(addr netip.Addr) bool {
	return q.used[subscriber(addr)] >= q.most && (!q.freeLoopback || !addr.IsLoopback())
}

func (q *quota) take(addr netip.Addr) {
	if q.used == nil {
		q.used = map[netip.Addr]int{}
	}
	q.used[subscriber(addr)]++
}

func (q *quota) give(addr netip.Addr) {
	addr = subscriber(addr)
	if q.used[addr]--; q.used[addr] == 0 {
		delete(q.used, addr)
	}
}
