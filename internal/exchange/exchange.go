// Package exchange carries a question to the server that can answer it: from a room
// to its own server, or from one server of a cluster to another. Questions and
// answers are JSON even within a process, so that they share no memory and can be recorded.
package exchange

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
)

// An Error is what a method failed with. Errors match by their Code, also after crossing to another server.
type Error struct{ Code, Message string }

func (e *Error) Error() string { return e.Message }

// Is reports whether the target is an Error with the same code.
func (e *Error) Is(target error) bool {
	other, ok := target.(*Error)
	return ok && e.Code != "" && other.Code == e.Code
}

// The errors of the exchange itself.
var (
	// ErrNoAnswer leaves open whether the method ran, or will yet.
	ErrNoAnswer = &Error{Code: "no answer", Message: "the other server did not answer"}
	ErrNoMethod = &Error{Code: "no method", Message: "the server does not offer that"}
)

// A Method names a question and its answer. Names are shared by a cluster, which may run two builds at once.
type Method[Q, A any] string

// Serve has the exchange answer the method. Answer runs on many goroutines at once, and must return when its context ends.
func (m Method[Q, A]) Serve(x *Exchange, answer func(context.Context, Q) (A, error)) {
	x.methods.Store(string(m), handler(func(ctx context.Context, question []byte) ([]byte, error) {
		var q Q
		if err := json.Unmarshal(question, &q); err != nil {
			return nil, fmt.Errorf("%s: %w", m, err)
		}
		a, err := answer(ctx, q)
		if err != nil {
			return nil, err
		}
		return json.Marshal(a)
	}))
}

// Ask puts a question to a node, which may be this one, and waits. The method runs at most once. Its error comes as an *Error.
func (m Method[Q, A]) Ask(ctx context.Context, x *Exchange, node string, q Q) (A, error) {
	question, err := json.Marshal(q)
	if err != nil {
		return m.Decode(nil, err)
	}
	if node == x.node {
		return m.Decode(x.Answer(ctx, string(m), question))
	}
	return m.Decode(x.askOther(ctx, node, string(m), question))
}

// Decode reads what [Exchange.Answer] returned.
func (m Method[Q, A]) Decode(answer []byte, err error) (a A, _ error) {
	if err == nil {
		err = json.Unmarshal(answer, &a)
	}
	return a, err
}

type handler func(ctx context.Context, question []byte) ([]byte, error)

// An Exchange is one server's methods, and its link to the others. It is safe for concurrent use.
type Exchange struct {
	node    string
	bus     Bus      // nil on a lone server
	methods sync.Map // of handler, by name
	waiting sync.Map // of chan message, by the id of a question that this server has asked
}

// New returns a node's exchange. Bus may be nil.
func New(node string, bus Bus) *Exchange { return &Exchange{node: node, bus: bus} }

// Node returns this server's id.
func (x *Exchange) Node() string { return x.node }

// Answer runs one of this server's methods.
func (x *Exchange) Answer(ctx context.Context, method string, question []byte) ([]byte, error) {
	answer, failure := x.answer(ctx, method, question)
	if failure != nil {
		return nil, failure
	}
	return answer, nil
}

func (x *Exchange) answer(ctx context.Context, method string, question []byte) ([]byte, *Error) {
	serve, ok := x.methods.Load(method)
	if !ok {
		return nil, &Error{Code: ErrNoMethod.Code, Message: fmt.Sprintf("the server does not offer %s", method)}
	}
	answer, err := serve.(handler)(ctx, question)
	if err == nil {
		return answer, nil
	}
	failure := &Error{Message: err.Error()}
	if known, ok := errors.AsType[*Error](err); ok {
		failure.Code = known.Code
	}
	return nil, failure
}
