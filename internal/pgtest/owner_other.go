//go:build !unix

package pgtest

import (
	"errors"
	"os/exec"
)

type owner struct{}

func findOwner() (owner, error) { return owner{}, errors.New("the tests start Postgres only on Unix") }

func (owner) runs(*exec.Cmd)    {}
func (owner) give(string) error { return nil }
