package chaos

import (
	"bufio"
	"context"
	"io"
	"log/slog"
	"os"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/internal/limits"
	"github.com/umpire/umpire/metrics"
)

const (
	serverVariable = "UMPIRE_CHAOS_SERVER"

	// The server listens twice. Once a listener has seen a proxy on loopback, it counts
	// no connection from there, so the limit on those needs one that sees no proxy.
	proxiedHost = "127.0.0.1"
	directHost  = "127.0.0.2"
)

var defaults, _ = limits.New(limits.Settings{}) // no setting, so none is wrong

// IsServer reports whether Run started this process.
func IsServer() bool { return os.Getenv(serverVariable) != "" }

// Serve runs the server, with the default limits, until its input ends. Each line of input thaws a frozen room.
func Serve() error {
	go func() {
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			select {
			case thaw <- struct{}{}:
			default:
			}
		}
		os.Exit(0)
	}()
	s, err := umpire.NewServer(umpire.Config{
		Inspect: proxiedHost + ":0", Metrics: metrics.New(), EmptyRoomTimeout: time.Second,
		// Naming a limit for an address, even at its default, stops loopback from being spared.
		Limits: umpire.Limits{Connections: defaults.Connections},
		// The abuse is meant to draw warnings, so they are formatted and then dropped.
		Log: slog.New(slog.NewTextHandler(io.Discard, &slog.HandlerOptions{Level: slog.LevelWarn})),
	}, roomTypes...)
	if err != nil {
		return err
	}
	ended := make(chan error, 2)
	for _, host := range []string{proxiedHost, directHost} {
		go func() { ended <- s.ListenAndServe(context.Background(), host+":0", nil) }()
	}
	return <-ended
}
