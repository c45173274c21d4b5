// Package jwtauth signs players in with JSON Web Tokens that a game's own
// account service issues. It is a package of its own so that other games do not
// link the JWT library.
//
// A token must be signed with the configured key, name its account in "sub",
// and have an "exp". All its claims reach the game.
package jwtauth

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/umpire/umpire"
)

// Config says which tokens to accept. Set either Secret or PublicKeys.
type Config struct {
	// Secret verifies HS256, HS384 and HS512 tokens. It needs 32 bytes or more.
	Secret []byte
	// PublicKeys is PEM text with RSA, ECDSA or Ed25519 public keys or
	// certificates. Any of them may have signed a token, so keys can be rotated.
	PublicKeys []byte
	// Issuer and Audience, if set, must match a token's "iss" and "aud".
	Issuer, Audience string
	// Guests admits clients that bring no token. One with a bad token is still refused.
	Guests bool
}

const (
	shortestSecret = 32               // bytes, as RFC 7518 asks of HS256
	leeway         = 30 * time.Second // for the issuer's clock
)

// New returns a hook for umpire.Config.Auth. Its error names the wrong setting.
func New(config Config) (umpire.Auth, error) {
	keys, methods, err := config.keys()
	if err != nil {
		return nil, fmt.Errorf("jwtauth: %w", err)
	}
	options := []jwt.ParserOption{jwt.WithValidMethods(methods), jwt.WithExpirationRequired(), jwt.WithLeeway(leeway), jwt.WithIssuer(config.Issuer)}
	if config.Audience != "" {
		options = append(options, jwt.WithAudience(config.Audience))
	}
	parser := jwt.NewParser(options...)

	return func(_ context.Context, login umpire.Login) (umpire.Identity, error) {
		token := strings.TrimPrefix(strings.TrimSpace(login.Token), "Bearer ")
		if token == "" && config.Guests {
			return umpire.Identity{}, nil
		} else if token == "" {
			return umpire.Identity{}, umpire.Deny("sign in to play: this server needs a token")
		}
		claims := jwt.MapClaims{}
		if _, err := parser.ParseWithClaims(token, claims, func(*jwt.Token) (any, error) { return keys, nil }); err != nil {
			return umpire.Identity{}, umpire.Deny(explain(err))
		}
		user, _ := claims["sub"].(string)
		if user == "" {
			return umpire.Identity{}, umpire.Deny(`the token names no account: its "sub" must be a string`)
		}
		return umpire.Identity{User: user, Claims: claims}, nil
	}, nil
}

// explain gives the cause without quoting any of the token.
func explain(err error) string {
	switch {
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

// keys returns the keys, and the only algorithms that a token may name with them.
func (c Config) keys() (set jwt.VerificationKeySet, methods []string, err error) {
	switch {
	case (len(c.Secret) == 0) == (len(c.PublicKeys) == 0):
		return set, nil, errors.New("set one of Config.Secret and Config.PublicKeys")
	case bytes.Contains(c.Secret, []byte("-----BEGIN")):
		return set, nil, errors.New("the Secret is PEM text: put public keys in Config.PublicKeys")
	case len(c.Secret) >= shortestSecret:
		set.Keys = append(set.Keys, bytes.Clone(c.Secret))
		return set, []string{"HS256", "HS384", "HS512"}, nil
	case len(c.Secret) > 0:
		return set, nil, fmt.Errorf("the Secret has %d bytes, and needs at least %d", len(c.Secret), shortestSecret)
	}

	text := bytes.TrimSpace(bytes.TrimPrefix(c.PublicKeys, []byte("\uFEFF")))
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		key, err := publicKey(block)
		if err != nil {
			return set, nil, fmt.Errorf("in Config.PublicKeys: %w", err)
		}
		switch key.(type) {
		case *rsa.PublicKey:
			methods = append(methods, "RS256", "RS384", "RS512", "PS256", "PS384", "PS512")
		case *ecdsa.PublicKey:
			methods = append(methods, "ES256", "ES384", "ES512")
		case ed25519.PublicKey:
			methods = append(methods, "EdDSA")
		default:
			return set, nil, fmt.Errorf("in Config.PublicKeys: a %T cannot verify tokens", key)
		}
		set.Keys = append(set.Keys, key)
	}
	if found := bytes.Count(text, []byte("-----BEGIN")); found == 0 || found != len(set.Keys) {
		return set, nil, errors.New(`give Config.PublicKeys as PEM text: a line "-----BEGIN PUBLIC KEY-----", the key and the END line, with real line breaks and no indent`)
	}
	return set, methods, nil
}

func publicKey(block *pem.Block) (any, error) {
	switch block.Type {
	case "PUBLIC KEY":
		return x509.ParsePKIXPublicKey(block.Bytes)
	case "RSA PUBLIC KEY":
		return x509.ParsePKCS1PublicKey(block.Bytes)
	case "CERTIFICATE":
		certificate, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			return nil, err
		}
		return certificate.PublicKey, nil
	}
	return nil, fmt.Errorf("found a %s where a PUBLIC KEY or a CERTIFICATE belongs", block.Type)
}
