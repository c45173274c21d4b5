// Package cluster joins servers into one game through Redis or Valkey.
//
// Give every server the same Redis, as umpire.Config.Directory, and each its own
// PublicURL. Redis holds nodes, rooms, invite codes and bans, and carries topics.
// No tick waits for it and no game traffic passes through it. The servers own
// what it holds, and fill it again if it loses its data.
//
// Only programs that import this package link a Redis client.
package cluster

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/umpire/umpire/internal/directory"
)

// prefix starts every key and channel. Its number changes when their layout
// does, so that servers which could not understand each other never meet. The
// braces put all keys in one hash slot, as a service that shards asks of a script.
const prefix = "umpire:{2}:"

// patience bounds a call whose context has no earlier deadline.
const patience = 2 * time.Second

// Redis is a room directory for umpire.Config.Directory.
type Redis struct {
	handle
	store *store
}

type handle = directory.Handle

// A store is the directory's calls, on one Redis.
type store struct {
	client    *redis.Client
	listener  *listener
	questions *listener     // for the exchange, which must not wait behind a busy topic
	auditGap  time.Duration // between two checks of Redis's settings

	mu      sync.Mutex
	serials map[string]int // of each node's last update

	sending chan struct{} // held while a message is sent, so that they leave in the order of their numbers
	sender  string
	sent    int
}

// Open connects to the Redis at a URL such as "redis://localhost:6379" or, with
// TLS, "rediss://user:password@host:6380/2". No error quotes the password.
//
// It fails if the URL is wrong or Redis refuses it. A Redis that does not answer,
// or is loading, busy or failing over, is no error: a server starts alone, logs
// that, and joins the rest when it can. A server also logs an error if Redis may
// evict keys, or denies its user channels.
func Open(ctx context.Context, url string) (*Redis, error) {
	options, err := parseURL(url)
	if err != nil {
		return nil, fmt.Errorf("cluster: the Redis URL %w", err)
	}
	// By default go-redis ignores a context's deadline while it reads and writes,
	// dials five times, and repeats a command whose reply was lost. Servers have
	// their own answer to a failure, and need to hear of it soon.
	options.ContextTimeoutEnabled = true
	options.DialTimeout, options.ReadTimeout, options.WriteTimeout = patience, patience, patience
	options.MaxRetries, options.DialerRetries = -1, 1
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}

	r := &store{
		client: redis.NewClient(options), serials: map[string]int{},
		sending: make(chan struct{}, 1), sender: rand.Text(), auditGap: time.Minute,
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := r.eval(ctx, "sweep", struct{}{}).Err(); refused(err) {
		return nil, errors.Join(r.explain(err), r.client.Close())
	}
	r.listener, r.questions = listen(r.client), listen(r.client)
	return &Redis{directory.Share(r), r}, nil
}

// Close ends the connections to Redis. Stop the server first, so that it can leave the directory.
func (r *Redis) Close() error {
	r.store.listener.close()
	r.store.questions.close()
	return r.store.client.Close()
}

// passing matches the answers of a Redis that is starting, failing over, or short of something for
// now. Before version 7, Redis puts words of its own before an error that arose in a script.
var passing = regexp.MustCompile(`(^| -)(LOADING|BUSY|MASTERDOWN|READONLY|NOREPLICAS|TRYAGAIN|CLUSTERDOWN|OOM|MISCONF) `)

// refused reports whether an error is a fault in the settings, which waiting will not mend.
func refused(err error) bool {
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return true
	}
	_, answered := errors.AsType[redis.Error](err)
	return answered && !passing.MatchString(err.Error()) && !redis.IsMaxClientsError(err)
}

// explain says which Redis failed. Redis quotes the arguments of a command that
// it does not know, which may be the one that carries the password.
func (r *store) explain(err error) error {
	text, _, _ := strings.Cut(err.Error(), ", with args beginning with")
	if strings.Contains(text, "Protocol error: unauthenticated") { // its answer to a long command
		text = "NOAUTH it needs a password, as in redis://:PASSWORD@HOST"
	}
	return fmt.Errorf("cluster: Redis at %s: %s", r.client.Options().Addr, text)
}
