package net

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"unicode"
)

// origins is an allow-list, keyed as browsers write the Origin header.
type origins map[string]bool

func parseOrigins(entries []string) (origins, error) {
	allowed := origins{}
	for _, entry := range entries {
		if err := allowed.add(strings.TrimSpace(entry)); err != nil {
			return nil, fmt.Errorf("origin %q: %w", entry, err)
		}
	}
	return allowed, nil
}

func (o origins) add(entry string) error {
	switch {
	case entry == "*":
		o[entry] = true
		return nil
	case strings.EqualFold(entry, "null"):
		return errors.New("any site can claim it; serve the page over HTTP instead")
	case !strings.Contains(entry, "://"):
		if err := o.add("https://" + entry); err != nil {
			return err
		}
		entry = "http://" + entry
	}
	origin, err := canonicalOrigin(entry)
	if err == nil {
		o[origin] = true
	}
	return err
}

func (o origins) allow(r *http.Request) bool {
	header := r.Header.Get("Origin")
	if header == "" || o["*"] {
		return true
	}
	origin, err := canonicalOrigin(header)
	if err != nil {
		return false
	}
	// A proxy may have ended TLS, so the server's own scheme is unknown.
	scheme, _, _ := strings.Cut(origin, "://")
	own, _ := canonicalOrigin(scheme + "://" + r.Host)
	return origin == own || o[origin]
}

// canonicalOrigin spells an origin as a browser does: in lower case, with no
// default port and no final slash.
func canonicalOrigin(text string) (string, error) {
	u, err := url.Parse(strings.ToLower(text))
	switch {
	case strings.ContainsAny(text, ",; \t\n\"'"):
		return "", errors.New("give each origin an entry of its own, without quotes")
	case strings.Contains(text, "*"):
		return "", errors.New(`list each host in full, or allow every site with "*"`)
	case strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }):
		return "", errors.New("write the host in ASCII, in its xn-- form if it has one")
	case err != nil || u.Hostname() == "" || u.User != nil || strings.HasSuffix(u.Host, ":"):
		return "", errors.New("write it like https://example.com or localhost:5173")
	case u.Scheme == "ws" || u.Scheme == "wss":
		return "", errors.New("name the page's address, with http or https, not the socket's")
	case strings.Trim(u.Path, "/") != "" || u.RawQuery != "" || u.Fragment != "":
		return "", fmt.Errorf("an origin covers a whole site; write %s://%s", u.Scheme, u.Host)
	}
	origin := u.Scheme + "://" + strings.TrimSuffix(u.Host, ":"+u.Port())
	if u.Port() == "" {
		return origin, nil
	}
	port, err := strconv.ParseUint(u.Port(), 10, 16)
	if err != nil || port == 0 {
		return "", errors.New("its port must be from 1 to 65535")
	}
	if u.Scheme == "http" && port == 80 || u.Scheme == "https" && port == 443 {
		return origin, nil
	}
	return fmt.Sprintf("%s:%d", origin, port), nil
}
