// Package jwtauth signs players in with JSON Web Tokens, from a game's own
// account service or from one that publishes its keys at a JWKS URL. It is a
// package of its own so that other games do not link the JWT library.
//
// A token must be signed with a configured key, name its account in "sub", have
// an "exp", and be for this audience. All its claims reach the game.
package jwtauth

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/MicahParks/jwkset"
	"github.com/golang-jwt/jwt/v5"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
)

// Config says which tokens to accept. Set one of Secret, PublicKeys and JWKS.
type Config struct {
	// Secret verifies HS256, HS384 and HS512 tokens. It needs 32 bytes or more.
	// If it has a byte order mark or white space round it, as a file's final
	// newline is, then tokens may be signed with or without those.
	Secret []byte
	// PublicKeys is PEM text with RSA, ECDSA or Ed25519 public keys or
	// certificates. Any of them may have signed a token, so keys can be rotated.
	// An RSA key needs 2,048 bits or more.
	PublicKeys []byte
	// JWKS is the https URL of the issuer's key set. New fetches it, and so does
	// a sign-in that finds it ten minutes old or names an unknown key. While it
	// cannot be fetched, the last keys stay in use. It needs Issuer or Audience,
	// since a service may sign for all its customers with one key.
	JWKS string
	// Issuer, if set, must be a token's "iss".
	Issuer string
	// Audience must be in a token's "aud". If it is empty, a token must have no "aud".
	Audience string
	// Guests admits clients that bring no token. One with a bad token is still refused.
	Guests bool
	// Log gets failures to fetch JWKS, and keys there that cannot be used. Default slog.Default().
	Log *slog.Logger
}

const leeway = 30 * time.Second // for the issuer's clock

var errCritical = errors.New(`the token has a "crit" header, and this server knows no extensions`)

// A keySource finds what may have signed a token.
type keySource func(context.Context, *jwt.Token) (any, error)

// New returns a hook for umpire.Config.Auth. Its error names the wrong setting.
func New(config Config) (umpire.Auth, error) { return newAuth(config, standardPace) }

func newAuth(config Config, pace pace) (umpire.Auth, error) {
	config.JWKS = strings.TrimSpace(config.JWKS)
	config.Issuer, config.Audience = strings.TrimSpace(config.Issuer), strings.TrimSpace(config.Audience)
	keys, methods, err := config.keys(pace)
	if err != nil {
		return nil, fmt.Errorf("jwtauth: %w", err)
	}
	options := []jwt.ParserOption{jwt.WithValidMethods(methods), jwt.WithExpirationRequired(), jwt.WithLeeway(leeway), jwt.WithIssuer(config.Issuer)}
	if config.Audience != "" {
		options = append(options, jwt.WithAudience(config.Audience))
	}
	parser := jwt.NewParser(options...)

	return func(ctx context.Context, login umpire.Login) (umpire.Identity, error) {
		token := strings.TrimSpace(login.Token)
		if scheme, rest, _ := strings.Cut(token, " "); strings.EqualFold(scheme, "Bearer") {
			token = strings.TrimSpace(rest)
		}
		if token == "" && config.Guests {
			return umpire.Identity{}, nil
		} else if token == "" {
			return umpire.Identity{}, refuse("sign in to play: this server needs a token")
		}
		claims := jwt.MapClaims{}
		_, err := parser.ParseWithClaims(token, claims, func(t *jwt.Token) (any, error) {
			if _, ok := t.Header["crit"]; ok { // RFC 7515, 4.1.11
				return nil, errCritical
			}
			return keys(ctx, t)
		})
		if errors.Is(err, errNoKeys) { // no fault of the token's, so the page must not sign its player out
			return umpire.Identity{}, host.Errorf(wire.CloseUnavailable, "%v", errNoKeys)
		}
		if err != nil {
			return umpire.Identity{}, refuse(explain(err))
		}
		if config.Audience == "" && claims["aud"] != nil { // RFC 7519, 4.1.3
			return umpire.Identity{}, refuse(`the token is for another audience: it has an "aud", and the server sets no jwtauth.Config.Audience`)
		}
		user, _ := claims["sub"].(string)
		if user == "" {
			return umpire.Identity{}, refuse(`the token names no account: its "sub" must be a string`)
		}
		return umpire.Identity{User: user, Claims: claims}, nil
	}, nil
}

// explain gives the cause without quoting any of the token.
func explain(err error) string {
	switch {
	case errors.Is(err, errCritical):
		return errCritical.Error()
	case errors.Is(err, jwkset.ErrKeyNotFound):
		return "the token's key is not one that this server accepts"
	case errors.Is(err, jwt.ErrTokenMalformed):
		return "the token is not a JWT"
	case errors.Is(err, jwt.ErrTokenExpired):
		return "the token has expired; sign in again"
	case errors.Is(err, jwt.ErrTokenNotValidYet):
		return "the token is not valid yet"
	case errors.Is(err, jwt.ErrTokenInvalidIssuer):
		return "the token is from another issuer"
	case errors.Is(err, jwt.ErrTokenInvalidAudience):
		return "the token is for another audience"
	case errors.Is(err, jwt.ErrTokenInvalidClaims):
		return `the token lacks a valid "exp", or the "iss" or "aud" that this server needs`
	}
	return "the token's signature is not valid"
}

// refuse is umpire.Deny with a reason for the page's developer, which no player is shown.
func refuse(reason string) error {
	return &host.CloseError{Code: wire.CloseUnauthorized, Reason: reason}
}
