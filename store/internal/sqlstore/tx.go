package sqlstore

import (
	"context"
	"database/sql"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// rowsPerStatement keeps a statement far under both databases' bounds on parameters.
const rowsPerStatement = 100

// A tx is a transaction that keeps its first error, and then does nothing and finds nothing.
type tx struct {
	ctx context.Context
	sql *sql.Tx
	*dialect
	err error
}

// rewrite puts a statement in the dialect. Statements say NOW for the time and ? for a parameter.
func (t *tx) rewrite(statement string) string {
	statement = strings.ReplaceAll(statement, "NOW", t.now)
	if !t.numbered {
		return statement
	}
	var b strings.Builder
	for i, part := range strings.Split(statement, "?") {
		if i > 0 {
			b.WriteString("$" + strconv.Itoa(i))
		}
		b.WriteString(part)
	}
	return b.String()
}

// exec returns how many rows it changed.
func (t *tx) exec(statement string, args ...any) (changed int64) {
	if t.err != nil {
		return 0
	}
	var result sql.Result
	result, t.err = t.sql.ExecContext(t.ctx, t.rewrite(statement), args...)
	if t.err == nil {
		changed, t.err = result.RowsAffected()
	}
	return changed
}

// A query runs when its rows are asked for.
type query struct {
	t         *tx
	statement string
	args      []any
}

func (t *tx) query(statement string, args ...any) query { return query{t, statement, args} }

// each scans a row into the variables before each turn of a loop, which must not use the transaction.
func (q query) each(into ...any) func(yield func() bool) {
	return func(yield func() bool) {
		t := q.t
		if t.err != nil {
			return
		}
		rows, err := t.sql.QueryContext(t.ctx, t.rewrite(q.statement), q.args...)
		if err != nil {
			t.err = err
			return
		}
		for rows.Next() {
			t.err = rows.Scan(into...)
			if t.err != nil || !yield() {
				break
			}
		}
		for _, err := range []error{rows.Close(), rows.Err()} {
			if t.err == nil {
				t.err = err
			}
		}
	}
}

// first scans the first row, and reports whether there is one.
func (q query) first(into ...any) bool {
	for range q.each(into...) {
		return true
	}
	return false
}

// lists cuts a run of values into pieces that fit a statement. It yields each piece with the
// pattern repeated to match, as "?, ?" for IN or "(?, ?), (?, ?)" for VALUES.
func lists[T any](pattern string, values []T) iter.Seq2[string, []any] {
	width := strings.Count(pattern, "?")
	return func(yield func(string, []any) bool) {
		for some := range slices.Chunk(values, width*rowsPerStatement) {
			args := make([]any, len(some))
			for i, v := range some {
				args[i] = v
			}
			if !yield(pattern+strings.Repeat(", "+pattern, len(some)/width-1), args) {
				return
			}
		}
	}
}

// texts returns the only column of each row.
func (q query) texts() (all []string) {
	var text string
	for range q.each(&text) {
		all = append(all, text)
	}
	return all
}
