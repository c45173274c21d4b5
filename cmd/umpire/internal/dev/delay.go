package dev

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net"
	"sync"
	"time"

	"github.com/umpire/umpire/internal/link"
)

// inFlight is how many reads a direction holds before its sender has to wait, as for a full TCP window.
const inFlight = 1024

// delay returns a server's connection as a client has it over a simulated link.
func delay(server io.ReadWriteCloser, profile link.Profile) io.ReadWriteCloser {
	var (
		mu        sync.Mutex // guards model
		model     = link.NewModel(profile, rand.Uint64(), 0)
		start     = time.Now()
		near, far = net.Pipe()
	)
	go carry(server, far, func(size int) time.Time {
		mu.Lock()
		defer mu.Unlock()
		return start.Add(model.Up(time.Since(start), size))
	})
	go carry(far, server, func(int) time.Time {
		mu.Lock()
		defer mu.Unlock()
		return start.Add(model.Down(time.Since(start), 0))
	})
	return near
}

// carry copies one direction, each read at its time of arrival. The close follows what was sent before it.
func carry(to io.WriteCloser, from io.Reader, arrival func(size int) time.Time) {
	type parcel struct {
		data    []byte
		arrives time.Time
	}
	parcels := make(chan parcel, inFlight)
	go func() {
		defer close(parcels)
		buffer := make([]byte, 32<<10)
		for {
			n, err := from.Read(buffer)
			if n > 0 {
				parcels <- parcel{bytes.Clone(buffer[:n]), arrival(n)}
			}
			if err != nil {
				return
			}
		}
	}()
	defer to.Close()
	for p := range parcels {
		time.Sleep(time.Until(p.arrives))
		_, _ = to.Write(p.data) // the other direction finds a broken connection too, and closes from
	}
}
