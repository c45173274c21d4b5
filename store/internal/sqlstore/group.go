package sqlstore

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
)

// largestGroup bounds how many writes one waits for.
const largestGroup = 128

// A group puts the writes that wait for a SQLite file in one transaction, so that they share one flush
// of the disk. Whoever finds no write under way leads: they run their own, and then those of the others.
type group struct {
	db      *DB
	path    string
	file    fs.FileInfo   // as it was opened
	leading chan struct{} // has a token while somebody leads
	waiting chan *write   // unbuffered, so that a write can be given up until the leader takes it
}

type write struct {
	run    func(*tx) error
	answer error
	done   chan struct{}
}

func newGroup(db *DB, path string) (*group, error) {
	file, err := os.Stat(path)
	return &group{db: db, path: path, file: file, leading: make(chan struct{}, 1), waiting: make(chan *write)}, err
}

func (g *group) write(ctx context.Context, run func(*tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	w := &write{run: run, done: make(chan struct{})}
	select {
	case g.waiting <- w:
		<-w.done
	case g.leading <- struct{}{}:
		g.lead(ctx, w)
		<-g.leading
	case <-ctx.Done():
		return ctx.Err()
	}
	return w.answer
}

// lead ignores the end of ctx once it has the file, since to stop a statement would undo the others' writes.
func (g *group) lead(ctx context.Context, own *write) {
	writes := []*write{own}
	err := retry(ctx, retryPause, isBusy, func() error {
		return g.db.attempt(context.WithoutCancel(ctx), g.db.writer, &g.db.writing, nil, func(t *tx) error {
			for i := 0; i < len(writes) && t.err == nil; i++ {
				writes[i].answer = t.apart(writes[i].run)
				if len(writes) < largestGroup {
					select {
					case w := <-g.waiting:
						writes = append(writes, w)
					default:
					}
				}
			}
			return g.checkFile()
		})
	})
	for _, w := range writes {
		w.answer = cmp.Or(err, w.answer)
		close(w.done)
	}
}

// checkFile fails if the path no longer leads to the open file. SQLite would go on writing to that, and nobody could read it again.
func (g *group) checkFile() error {
	if now, err := os.Stat(g.path); err != nil || !os.SameFile(now, g.file) {
		return fmt.Errorf("%s was deleted, moved or replaced while the game ran: put it back, or restart the game", g.path)
	}
	return nil
}

// apart runs f, and undoes it alone if it fails. If that cannot be done, the transaction has failed.
func (t *tx) apart(f func(*tx) error) error {
	t.exec(`SAVEPOINT apart`)
	if t.err != nil {
		return t.err
	}
	answer := f(t)
	answer, t.err = cmp.Or(t.err, answer), nil
	if answer != nil {
		t.exec(`ROLLBACK TO apart`)
	}
	t.exec(`RELEASE apart`)
	if t.err != nil && answer != nil {
		t.err = fmt.Errorf("%w, after %s", t.err, answer.Error()) // as text, since it is no answer to the others
	}
	return answer
}
