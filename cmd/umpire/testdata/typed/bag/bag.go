// Package bag has a type whose name package shop has too.
package bag

type Item struct{ Count uint8 }
