package exchange_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/exchange"
)

const double exchange.Method[int, int] = "double"

var errOdd = &exchange.Error{Code: "odd", Message: "it is odd"}

// lossy passes one message in every three.
type lossy struct {
	directory.Hub
	sent atomic.Int32
}

func (l *lossy) Send(ctx context.Context, topic string, message []byte) error {
	if l.sent.Add(1)%3 != 0 && topic != "node:b" {
		return nil
	}
	return l.Hub.Send(ctx, topic, message)
}

func pair(t *testing.T, bus exchange.Bus) (a *exchange.Exchange, runs *atomic.Int32) {
	a, b, runs := exchange.New("a", bus), exchange.New("b", bus), new(atomic.Int32)
	for _, x := range []*exchange.Exchange{a, b} {
		t.Cleanup(x.Start())
		double.Serve(x, func(_ context.Context, n int) (int, error) {
			runs.Add(1)
			time.Sleep(time.Second)
			if n%2 != 0 {
				return 0, fmt.Errorf("%d: %w", n, errOdd)
			}
			return 2 * n, nil
		})
	}
	return a, runs
}

func TestAMethodRunsOnceThoughItsAnswerIsLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, runs := pair(t, new(lossy))
		for n := 0; n < 10; n += 2 {
			if got, err := double.Ask(t.Context(), a, "b", n); got != 2*n || err != nil {
				t.Fatalf("twice %d is %d, %v", n, got, err)
			}
		}
		if runs.Load() != 5 {
			t.Errorf("five questions ran the method %d times", runs.Load())
		}
	})
}

func TestErrorsAreTheSameHereAndOnAnotherServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, _ := pair(t, new(directory.Hub))
		for _, node := range []string{"a", "b"} {
			if _, err := double.Ask(t.Context(), a, node, 3); !errors.Is(err, errOdd) || err.Error() != "3: it is odd" {
				t.Errorf("%s failed with %v", node, err)
			}
			if _, err := exchange.Method[int, int]("halve").Ask(t.Context(), a, node, 2); !errors.Is(err, exchange.ErrNoMethod) {
				t.Errorf("%s failed with %v", node, err)
			}
		}
		if _, err := double.Ask(t.Context(), a, "dead", 2); !errors.Is(err, exchange.ErrNoAnswer) {
			t.Errorf("a dead server failed with %v", err)
		}
	})
}

// A scale counts the bytes that pass.
type scale struct {
	directory.Hub
	bytes atomic.Int64
}

func (s *scale) Send(ctx context.Context, topic string, message []byte) error {
	s.bytes.Add(int64(len(message)))
	return s.Hub.Send(ctx, topic, message)
}

func TestALongWaitDoesNotRepeatTheWholeQuestion(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const measure exchange.Method[string, int] = "measure"
		bus, text := new(scale), strings.Repeat("x", 100_000)
		a, b := exchange.New("a", bus), exchange.New("b", bus)
		t.Cleanup(a.Start())
		t.Cleanup(b.Start())
		measure.Serve(b, func(_ context.Context, text string) (int, error) {
			time.Sleep(20 * time.Second)
			return len(text), nil
		})
		if got, err := measure.Ask(t.Context(), a, "b", text); got != len(text) || bus.bytes.Load() > 210_000 {
			t.Errorf("the answer %d, %v took %d bytes", got, err, bus.bytes.Load())
		}
	})
}
