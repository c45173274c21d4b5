package replay

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/umpire/umpire/internal/exchange"
)

// maxCauses bounds the errors within one that a failure stands for.
const maxCauses = 16

// A failure is what a recording holds of an error. The text of one may have a password
// or a key in it, so that is kept only where it was written for players.
type failure struct {
	Causes        []string `json:",omitempty"` // a hash of the type and text of the error, and of each that it wraps
	Exchange      bool     `json:",omitempty"` // it is an exchange.Error
	Code, Message string   `json:",omitempty"`
}

func failureOf(err error) *failure {
	if err == nil {
		return nil
	}
	f := new(failure)
	if known, ok := errors.AsType[*exchange.Error](err); ok {
		f.Exchange, f.Code = true, known.Code
		if known.Code != "" {
			f.Message = known.Message
		}
	}
	f.addCauses(err)
	return f
}

func (f *failure) addCauses(err error) {
	if err == nil || len(f.Causes) == maxCauses {
		return
	}
	f.Causes = append(f.Causes, hashOf(err))
	f.addCauses(errors.Unwrap(err))
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, cause := range joined.Unwrap() {
			f.addCauses(cause)
		}
	}
}

// hashOf prints the error, since that survives a nil pointer in one.
func hashOf(err error) string {
	return fmt.Sprintf("%.6x", sha256.Sum256(fmt.Appendf(nil, "%T %v", err, err)))
}

func (f *failure) err() error {
	switch {
	case f == nil:
		return nil
	case f.Code != "":
		return &exchange.Error{Code: f.Code, Message: f.Message}
	case f.Exchange:
		return &exchange.Error{Message: f.Error()}
	}
	return f
}

func (*failure) Error() string { return "an error whose text the recording does not keep" }

// Is matches errors such as sql.ErrNoRows and context.DeadlineExceeded.
func (f *failure) Is(target error) bool { return slices.Contains(f.Causes, hashOf(target)) }
