package inspector

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

const contentPolicy = "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

func validToken(token string) bool {
	return len(token) >= shortestToken && !strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' })
}

func (in *Inspector) needToken(next http.HandlerFunc) http.HandlerFunc {
	want := sha256.Sum256([]byte(in.token))
	return func(w http.ResponseWriter, r *http.Request) {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		got := sha256.Sum256([]byte(strings.TrimSpace(token)))
		if in.token != "" && (!strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(got[:], want[:]) == 0) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, `send the inspector's token in the header "Authorization: Bearer TOKEN"`, http.StatusUnauthorized)
			return
		}
		next(w, r)
	}
}

func (in *Inspector) refuseOtherSites(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		switch {
		case fromAnotherSite(r):
			http.Error(w, "the inspector refuses requests that other sites make; type its address yourself", http.StatusForbidden)
		// A site that points its own name at this machine passes for the same origin, but has no token.
		case in.token == "" && !namesLoopback(r.Host):
			http.Error(w, "without a token, the inspector answers only to localhost and loopback addresses", http.StatusForbidden)
		case in.token == "" && r.Header.Get("X-Forwarded-For")+r.Header.Get("Forwarded") != "":
			http.Error(w, "behind a proxy, the inspector needs a token", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	}
}

// fromAnotherSite covers GET too, which http.CrossOriginProtection does not: a profile is costly.
// Another port of the same host, such as the game's own, is another site.
func fromAnotherSite(r *http.Request) bool {
	if site := r.Header.Get("Sec-Fetch-Site"); site != "" {
		return site != "same-origin" && site != "none"
	}
	origin := r.Header.Get("Origin")
	return origin != "" && origin != "http://"+r.Host && origin != "https://"+r.Host
}

func namesLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	addr, _ := netip.ParseAddr(name) // a name gives the zero Addr
	return strings.EqualFold(name, "localhost") || addr.IsLoopback()
}
