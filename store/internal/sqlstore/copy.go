package sqlstore

import (
	"context"
	"errors"
	"log/slog"
	"strings"

	"github.com/umpire/umpire/internal/storage"
)

// copied lists what outlasts a server, besides the boards. With byBoard, the first column is a board's id.
var copied = []struct {
	table, columns string
	byBoard        bool
}{
	{"umpire_saves", "owner, name, version, data, written", false},
	{"umpire_scores", "board, account, sort_key, reached, name, written", true},
	{"umpire_counts", "board, level, bucket, entries", true},
	{"umpire_receipts", "account, board, id, written", false},
	{"umpire_heirs", "digest, guest, heir, ends", false},
	{"umpire_rooms", roomColumns, false},
	{"umpire_bans", "subject, guest, reason, ends, made", false},
}

// copyTo copies one moment of the database to an empty one, whole or not at all.
func (db *DB) copyTo(ctx context.Context, location string) (where string, err error) {
	opened, err := Open(ctx, location, storage.Options{Log: slog.Default()})
	if err != nil {
		return "", err
	}
	target := opened.Store.(*DB)
	err = target.transact(ctx, target.writer, &target.writing, []string{scoresLock}, func(to *tx) error {
		for _, c := range copied {
			if to.query(`SELECT 1 FROM ` + c.table + ` LIMIT 1`).first(new(int)) {
				return errors.New(opened.Where + " has a game's data already, and a copy replaces nothing")
			}
		}
		return db.attempt(ctx, db.reader, &db.snapshot, nil, func(from *tx) error {
			if from.query(`SELECT 1 FROM umpire_leases WHERE expires > NOW LIMIT 1`).first(new(int)) {
				return errors.New("players' saves are in use, and the copy would miss their changes: stop the game first")
			}
			boards := copyBoards(from, to)
			for _, c := range copied {
				copyRows(from, to, c.table, c.columns, func(row []any) {
					if c.byBoard {
						row[0] = boards[row[0].(int64)]
					}
				})
			}
			return nil
		})
	})
	return opened.Where, errors.Join(err, target.Close())
}

// copyBoards returns the new id of each.
func copyBoards(from, to *tx) map[int64]int64 {
	ids := map[int64]int64{}
	var id int64
	var key storage.Board
	for range from.query(`SELECT id, name, season, lowest_first FROM umpire_boards`).each(&id, &key.Name, &key.Season, &key.LowestFirst) {
		ids[id] = to.makeBoard(key).id
	}
	return ids
}

func copyRows(from, to *tx, table, columns string, adapt func(row []any)) {
	row := make([]any, strings.Count(columns, ",")+1)
	into := make([]any, len(row))
	for i := range row {
		into[i] = &row[i]
	}
	var values []any
	insert := func() {
		for rows, args := range lists("(?"+strings.Repeat(", ?", len(row)-1)+")", values) {
			to.exec(`INSERT INTO `+table+` (`+columns+`) VALUES `+rows, args...)
		}
		values = values[:0]
	}
	for range from.query(`SELECT ` + columns + ` FROM ` + table).each(into...) {
		adapt(row)
		values = append(values, row...)
		if len(values) == len(row)*rowsPerStatement {
			insert()
		}
	}
	insert()
}
