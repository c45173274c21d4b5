package storage

import (
	"cmp"
	"context"
	"maps"
	"slices"
)

func (m *Memory) count(scores []Score) {
	for _, s := range scores {
		s.User = m.heirs[s.User].Of(s)
		receipt := [3]string{s.User, s.Board.Name, s.ID}
		if s.User == "" || m.receipts[receipt] {
			continue
		}
		if s.ID != "" {
			m.receipts[receipt] = true
		}
		if m.boards[s.Board] == nil {
			m.boards[s.Board] = map[string]Entry{}
		}
		e := s.Entry()
		if old, ok := m.boards[s.Board][s.User]; ok {
			e = s.Board.Combine(s.Keep, old, e)
		}
		m.boards[s.Board][s.User] = e
	}
}

// Top implements Store.
func (m *Memory) Top(ctx context.Context, board Board, n int) (entries []Entry, err error) {
	err = m.call(ctx, CheckKeys(board.Name, board.Season), func() error {
		all := m.ranked(board)
		entries = append(entries, all[:min(n, len(all))]...)
		return nil
	})
	return entries, err
}

// Around implements Store.
func (m *Memory) Around(ctx context.Context, board Board, user string, n int) (entries []Entry, err error) {
	err = m.call(ctx, CheckKeys(board.Name, board.Season, user), func() error {
		entries = m.around(board, user, n)
		return nil
	})
	return entries, err
}

func (m *Memory) around(board Board, user string, n int) []Entry {
	all := m.ranked(board)
	i := slices.IndexFunc(all, func(e Entry) bool { return e.User == user })
	if i < 0 {
		return nil
	}
	return all[max(i-n, 0):min(i+n+1, len(all))]
}

func (m *Memory) ranked(board Board) []Entry {
	all := slices.SortedFunc(maps.Values(m.boards[board]), func(a, b Entry) int {
		return cmp.Or(cmp.Compare(board.Key(a.Score), board.Key(b.Score)), a.At.Compare(b.At), cmp.Compare(a.User, b.User))
	})
	return RankFromTop(all)
}

func (m *Memory) standings(user string) []Standing {
	standings := []Standing{}
	for board := range m.boards {
		for _, e := range m.around(board, user, 0) {
			standings = append(standings, Standing{board, e})
		}
	}
	slices.SortFunc(standings, func(a, b Standing) int { return a.Compare(b.Board) })
	return standings
}

func (m *Memory) moveScores(from, to string) {
	for _, entries := range m.boards {
		if e, ok := entries[from]; ok {
			e.User = to
			entries[to] = e
			delete(entries, from)
		}
	}
	for receipt := range maps.Clone(m.receipts) {
		if receipt[0] == from {
			delete(m.receipts, receipt)
			m.receipts[[3]string{to, receipt[1], receipt[2]}] = true
		}
	}
}
