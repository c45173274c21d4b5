package admission

import (
	"cmp"
	"errors"
	"net/url"
	"strings"
)

var socketSchemes = map[string]string{"http": "ws", "https": "wss", "ws": "ws", "wss": "wss"}

// SocketURL turns a public URL as an operator writes it into the WebSocket's. One with no path gets mount.
// A path alone stays as it is, for each client to resolve against the address that it joined.
func SocketURL(public, mount string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(public))
	if err == nil && u.User == nil && u.RawQuery == "" && u.Fragment == "" {
		u.Path = strings.TrimRight(u.Path, "/")
		switch {
		case socketSchemes[u.Scheme] != "" && u.Hostname() != "":
			u.Scheme, u.Path = socketSchemes[u.Scheme], cmp.Or(u.Path, mount)
			return u.String(), nil
		case u.Scheme == "" && u.Host == "" && (strings.HasPrefix(u.Path, "/") || strings.HasPrefix(u.Path, "./")):
			return u.String(), nil
		}
	}
	return "", errors.New(`give a URL such as "https://eu1.game.example", or a path on the page's own origin such as "./eu1/umpire"`)
}
