package umpire

import (
	"net/http"
	"testing"
)

func TestClientAddress(t *testing.T) {
	named, err := parseProxies([]string{" 127.0.0.1", "10.1.2.3/8", "::1"})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		peer      string
		forwarded []string
		want      string
	}{
		{"192.0.2.1:9", []string{"192.0.2.66"}, "192.0.2.1"},
		{"127.0.0.1:9", nil, "127.0.0.1"},
		{"127.0.0.1:9", []string{"192.0.2.66, 192.0.2.1"}, "192.0.2.1"},
		{"127.0.0.1:9", []string{"192.0.2.66", "192.0.2.1:443,10.0.0.5"}, "192.0.2.1"},
		{"127.0.0.1:9", []string{"192.0.2.66, unknown, 10.0.0.5"}, "10.0.0.5"},
		{"[::ffff:127.0.0.1]:9", []string{"::ffff:192.0.2.1"}, "192.0.2.1"},
		{"[::1]:9", []string{"[2001:db8:1:2:3::4]:443"}, "2001:db8:1:2::"},
		{"@", []string{"192.0.2.1"}, "192.0.2.1"},
	} {
		request := &http.Request{RemoteAddr: c.peer, Header: http.Header{"X-Forwarded-For": c.forwarded}}
		if got := subscriber(named.client(request)); got.String() != c.want {
			t.Errorf("from %s for %q: got %v, want %s", c.peer, c.forwarded, got, c.want)
		}
	}
}
