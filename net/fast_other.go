//go:build !linux

package net

// fastPath adopts no socket on this system, so no descriptor is ever used.
type (
	fastPath   struct{}
	descriptor struct{}
)

func (fastPath) adopt(*Socket) bool { return false }
func (fastPath) forget(*Socket)     {}
func (fastPath) read()              {}
func (fastPath) close()             {}

func (descriptor) flush(*Socket)    {}
func (descriptor) toStream() stream { return nil }
