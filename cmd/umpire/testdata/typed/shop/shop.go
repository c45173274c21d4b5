// Package shop has a type whose name package bag has too.
package shop

type Item struct{ Price uint8 }
