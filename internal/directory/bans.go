package directory

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"
)

const (
	// banTopic tells other servers of a ban at once. It may be missed, so the directory has the last word.
	banTopic = "bans"
	// bansPerCall bounds the subjects in one question to a shared directory.
	bansPerCall = 500
)

// Ban records a ban, or lifts one, here and on every other server. Unless the
// ban says when it was made, it is the newest on its subject.
func (m *Member) Ban(ban Ban) {
	if ban.Made == 0 {
		ban.Made = time.Now().UnixMicro()
		if last, known := m.KnownBan(ban.Subject); known { // its maker's clock may be ahead of this one
			ban.Made = max(ban.Made, last.Made+1)
		}
	}
	m.learn(ban)
	if m.Clustered() {
		m.publisher.addBan(ban)
		message, _ := json.Marshal(ban)             // plain data, which cannot fail
		_ = m.relay.sendToOthers(banTopic, message) // they will find it in the directory
	}
}

// Recall gives a member that has yet to start the records of an earlier run. They are no news, and go out with its first update.
func (m *Member) Recall(bans []Ban) {
	for _, ban := range bans {
		m.own.record(ban)
	}
}

// KnownBan returns the newest record that this server has on a subject, in force or not.
func (m *Member) KnownBan(subject string) (ban Ban, known bool) {
	found, _ := m.own.Bans(context.Background(), []string{subject}) // memory cannot fail
	if len(found) == 0 {
		return Ban{}, false
	}
	return found[0], true
}

// FetchBans learns the shared directory's records on the subjects. It does
// nothing while the directory is out of reach.
func (m *Member) FetchBans(ctx context.Context, subjects []string) {
	if !m.Clustered() || m.CutOff() {
		return
	}
	for some := range slices.Chunk(subjects, bansPerCall) {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		found, err := m.shared.Bans(ctx, some)
		cancel()
		if err != nil {
			return
		}
		for _, ban := range found {
			m.learn(ban)
		}
	}
}

// BansInForce lists the bans that have not ended, in any order. It is not
// complete if the shared directory is out of reach, but has those that this server knows.
func (m *Member) BansInForce(ctx context.Context) (bans []Ban, complete bool) {
	records, complete := m.own.allBans(), !m.CutOff()
	if m.Clustered() && complete {
		shared, err := m.shared.AllBans(ctx)
		records, complete = append(records, shared...), err == nil
	}
	newest := map[string]Ban{}
	for _, ban := range records {
		if kept, known := newest[ban.Subject]; !known || ban.Made > kept.Made {
			newest[ban.Subject] = ban
		}
	}
	now := time.Now()
	return slices.DeleteFunc(slices.Collect(maps.Values(newest)), func(b Ban) bool { return b.Over(now) }), complete
}

func (m *Member) hearBan(message []byte) {
	var ban Ban
	if json.Unmarshal(message, &ban) == nil {
		m.learn(ban)
	}
}

func (m *Member) learn(ban Ban) {
	if m.own.record(ban) {
		m.onBan(ban)
	}
}

// refreshBans finds the lifts that this server missed, before the directory forgets them.
func (m *Member) refreshBans(ctx context.Context) {
	often := time.NewTicker(banMemory / 24)
	defer often.Stop()
	for {
		select {
		case <-often.C:
		case <-ctx.Done():
			return
		}
		var subjects []string
		for _, ban := range m.own.allBans() {
			subjects = append(subjects, ban.Subject)
		}
		m.FetchBans(ctx, subjects)
	}
}
