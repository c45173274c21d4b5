package game

import (
	secure "crypto/rand"
	"encoding/binary"
	"math/rand/v2"
)

// The streams of one seed. The game has its own, so that what players do changes none of its draws.
const (
	gameStream byte = iota
	tieStream
)

// newRandom returns a generator whose outputs do not give away its state. A
// seed is for tests: 64 bits are few enough to search, so a real room has none.
func (r *Room) newRandom(stream byte) *rand.Rand {
	config := &r.host
	var key [32]byte
	if seed := config.Seed; seed != nil {
		binary.LittleEndian.PutUint64(key[:], *seed)
		key[8] = stream
	} else {
		_, _ = secure.Read(key[:]) // it never fails
	}
	source := rand.NewChaCha8(key)
	if config.Recorder != nil {
		config.Recorder.Seed(source)
	}
	r.sources = append(r.sources, source)
	return rand.New(source)
}
