package game

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/savedata"
)

// A Task brings values of type T into a room from outside: from slow work, or from another
// goroutine. They cross as JSON, as a save does, so a recording holds them and a replay repeats them.
type Task[T any] struct{ name string }

// NewTask declares a task. Its name must differ from those of the room's others.
// It panics if JSON would lose a part of T.
func NewTask[T any](name string) *Task[T] {
	if !validName(name) {
		panic(fmt.Sprintf("umpire: the task's name %q must be %s", name, nameRule))
	}
	if err := savedata.Check(reflect.TypeFor[T]()); err != nil {
		panic(fmt.Sprintf("umpire: the task %q has a type that JSON cannot carry: %v", name, err))
	}
	return &Task[T]{name: name}
}

// taskResult is what a task's work returned, as far as it is fit to record.
type taskResult struct {
	Value json.RawMessage `json:"value,omitempty"`
	Shown *Error          `json:"shown,omitempty"`
}

// Go is [Room.Go] with a result. Work runs on another goroutine, where it must not touch the room.
// Then, unless nil, gets a copy of its value, or else its error, before a later tick, if the room is still open.
//
// A replay does not run work. Its errors keep their [Error] and answer errors.Is, but have no other text, which may hold secrets.
func (t *Task[T]) Go(r *Room, work func(context.Context) (T, error), then func(T, error)) {
	r.startWork(func() host.Outcome {
		var result taskResult
		value, err := work(r.host.Context)
		if err == nil {
			result.Value, err = t.encode(value)
		}
		result.Shown, _ = errors.AsType[*Error](err)
		data, _ := json.Marshal(result) // JSON and strings
		return host.Outcome{Data: data, Err: err}
	}, func(o host.Outcome) {
		value, err := t.open(o)
		if then != nil {
			then(value, err)
		} else if err != nil {
			r.Log().Warn("a task failed", "task", t.name, "error", err)
		}
	})
}

func (t *Task[T]) open(o host.Outcome) (value T, err error) {
	var result taskResult
	if err := json.Unmarshal(o.Data, &result); err != nil {
		return value, fmt.Errorf("the task %q: %w", t.name, err)
	}
	if o.Err == nil {
		return t.decode(result.Value)
	}
	if _, kept := errors.AsType[*Error](o.Err); result.Shown != nil && !kept { // in a replay
		return value, fmt.Errorf("%w%.0w", result.Shown, o.Err)
	}
	return value, o.Err
}

// Post has a copy of a value given to the room's [Task.OnPost] hooks before a later tick, unless the
// room has closed. Any goroutine may call it. It fails only for a value that JSON cannot hold, such as NaN.
func (t *Task[T]) Post(r *Room, value T) error {
	data, err := t.encode(value)
	if err == nil {
		r.host.Mail(t.name, data)
	}
	return err
}

// OnPost runs f with each posted value, for as long as the target's scope lasts.
func (t *Task[T]) OnPost(target Target, f func(T)) {
	s := target.scope()
	all := &s.room.hooks
	if all.mail == nil {
		all.mail = map[string]*core.List[func([]byte)]{}
	}
	if all.mail[t.name] == nil {
		all.mail[t.name] = new(core.List[func([]byte)])
	}
	listen(s, all.mail[t.name], 0, func(data []byte) {
		value, err := t.decode(data)
		if err != nil {
			s.room.Log().Error("dropped a posted value: do two tasks have one name?", "error", err)
			return
		}
		f(value)
	})
}

func (t *Task[T]) encode(value T) ([]byte, error) {
	data, err := savedata.Encode(&value)
	if err != nil {
		return nil, fmt.Errorf("the task %q: %w", t.name, err)
	}
	return data, nil
}

func (t *Task[T]) decode(data []byte) (value T, _ error) {
	decoded, err := savedata.Decode[T](data)
	if err != nil {
		return value, fmt.Errorf("the task %q: %w", t.name, err)
	}
	return *decoded, nil
}

func (c controls) Mail(task string, data []byte) {
	if hooks := c.hooks.mail[task]; hooks != nil && c.status.Closed == nil {
		for hook := range hooks.All() {
			hook(data)
		}
	}
}

// startWork charges slow work, and what follows it, to the call that starts it.
func (r *Room) startWork(work func() host.Outcome, then func(host.Outcome)) {
	finish, done := r.chargeWork(), r.keepCallersSaves()
	r.unfinished++
	r.host.Go(work, func(o host.Outcome) {
		r.unfinished--
		done()
		finish(func() { then(o) })
	})
}
