package address

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"regexp"
	"strings"
)

const (
	forwardedFor = "X-Forwarded-For"
	forwarded    = "Forwarded"
	// maxHops bounds how far a chain of proxies is followed.
	maxHops = 16
)

// Config says which proxies stand before the server.
type Config struct {
	// Proxies lists the addresses and ranges that are believed, besides this
	// machine. If it is empty and Header or Hops is set, then private
	// addresses, Cloudflare and Google's load balancers are believed.
	Proxies []string
	// Header carries the client's address. The default is X-Forwarded-For. That
	// and Forwarded are lists; any other holds one address.
	Header string
	// Hops is the client's place in the list, where 1 is the last entry. With 0
	// it is the last entry that is not one of Proxies.
	Hops int
	// Log gets one warning for each kind of mistake in these settings.
	Log *slog.Logger
}

var headerName = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

// header returns the header's canonical name, once it and Hops are checked.
func (c Config) header() (string, error) {
	name := http.CanonicalHeaderKey(strings.TrimSpace(c.Header))
	if name == "" {
		name = forwardedFor
	}
	switch {
	case !headerName.MatchString(name):
		return "", fmt.Errorf(`umpire: Config.ProxyHeader is %q: %w`, c.Header, errors.New(`give one header's name, such as "X-Real-IP"`))
	case c.Hops < 0 || c.Hops > maxHops:
		return "", fmt.Errorf("umpire: Config.ProxyHops is %d: %w", c.Hops, fmt.Errorf("give 1 to %d, where 1 is the last entry of %s", maxHops, name))
	case c.Hops > 1 && !isList(name):
		return "", fmt.Errorf("umpire: Config.ProxyHops is %d, with Config.ProxyHeader: %w", c.Hops, fmt.Errorf("%s holds only one address, so give the header or the hops, not both", name))
	}
	return name, nil
}

func isList(header string) bool { return header == forwardedFor || header == forwarded }

func (c Config) proxies() (set, error) {
	var named set
	for _, text := range c.Proxies {
		text = strings.TrimSpace(text)
		prefix, err := netip.ParsePrefix(text)
		if addr, notAddr := netip.ParseAddr(text); notAddr == nil {
			prefix = netip.PrefixFrom(addr, addr.BitLen())
		} else if err != nil {
			return nil, fmt.Errorf(`umpire: Config.Proxies has %q: %w`, text, errors.New(`give an IP address or a range, such as "192.0.2.1" or "10.0.0.0/8"`))
		}
		if prefix.Addr().Is4In6() && prefix.Bits() >= 96 {
			prefix = netip.PrefixFrom(prefix.Addr().Unmap(), prefix.Bits()-96)
		}
		named = append(named, prefix)
	}
	return named, nil
}
