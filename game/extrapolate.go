package game

import (
	"fmt"
	"time"

	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/extrapolate"
	"github.com/umpire/umpire/internal/wire"
)

// PerEntity is a value for a [Type]'s Extrapolate, which extrapolates only the entities that have a components.Extrapolate.
const PerEntity time.Duration = -2

func (t *Type) extrapolates() bool { return t.Extrapolate != 0 && t.Extrapolate != None }

func (t *Type) checkExtrapolate() error {
	if !t.extrapolates() || t.Extrapolate == PerEntity || t.Extrapolate >= time.Millisecond && t.Extrapolate <= extrapolate.MaxLimit {
		return nil
	}
	return fmt.Errorf("its Extrapolate is %v: it must be from 1ms to %v, or game.PerEntity", t.Extrapolate, extrapolate.MaxLimit)
}

// withExtrapolation returns the type's schema, with the slot that tells clients what to extrapolate if it needs that.
func (t *Type) withExtrapolation() Schema {
	if !t.extrapolates() {
		return t.Schema
	}
	settings := wire.MustTypeFor[extrapolate.Settings]("extrapolate")
	return append(t.Schema[:len(t.Schema):len(t.Schema)], &declaration{
		section: slots, message: wire.Message{Name: extrapolate.Slot, Args: settings},
		slot: wire.Slot{Name: extrapolate.Slot, Type: settings, Component: true}, binding: core.ExtrapolationBinding(t.Extrapolate, t.Flat),
	})
}
