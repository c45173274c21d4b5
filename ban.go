package umpire

import (
	"cmp"
	"context"
	"encoding/json"
	"net/netip"
	"strings"
	"time"

	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/wire"
)

// banTopic tells other servers of a ban, so that they remove the player at once.
const banTopic = "bans"

const accountPrefix = "user:"

// banSubject returns what a ban on a player is recorded against. A guest has
// nothing lasting but an address.
func banSubject(account string, addr netip.Addr) string {
	if account == "" {
		return "address:" + subscriber(addr).String()
	}
	return accountPrefix + account
}

// Ban removes an account from every room and keeps it out for the duration, or
// with 0 for ever. The reason reaches the client. Bans last only as long as
// the process, or the Directory: keep permanent ones where Auth can check them.
func (s *Server) Ban(user, reason string, duration time.Duration) {
	s.ban(accountPrefix+user, reason, duration)
}

// Unban lets an account back in.
func (s *Server) Unban(user string) {
	s.announceBan(directory.Ban{Subject: accountPrefix + user, Until: time.Unix(0, 0)})
}

func (s *Server) ban(subject, reason string, duration time.Duration) {
	if most := s.config.Limits.GuestBan; !strings.HasPrefix(subject, accountPrefix) {
		duration = min(cmp.Or(duration, most), most) // addresses are shared, and change hands
	}
	ban := directory.Ban{Subject: subject, Reason: cmp.Or(reason, "you are banned")}
	if duration != 0 {
		ban.Until = time.Now().Add(duration)
	}
	s.log.Info("banned", "subject", subject, "reason", reason, "duration", duration)
	s.announceBan(ban)
}

func (s *Server) announceBan(ban directory.Ban) {
	s.enforce(ban)
	if s.shared == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.shared.settled() {
		s.shared.unheard[ban.Subject] = ban
	}
	s.shareBan(ban)
}

// shareBan tells the directory and the other servers. It needs s.mu.
func (s *Server) shareBan(ban directory.Ban) {
	s.shared.bans[ban.Subject] = ban
	s.shared.wake()
	message, _ := json.Marshal(ban) // plain data, which cannot fail
	s.relay.send(banTopic, message)
}

// hearBan applies another server's ban.
func (s *Server) hearBan(message []byte) {
	var ban directory.Ban
	if json.Unmarshal(message, &ban) == nil {
		s.enforce(ban)
	}
}

// enforce records a ban and removes the account's seats. Other guests who are
// playing at a banned guest's address stay.
func (s *Server) enforce(ban directory.Ban) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.memory.Ban(ban)
	if s.shared != nil {
		delete(s.shared.unheard, ban.Subject) // this one is newer
	}
	if ban.Over(time.Now()) || !strings.HasPrefix(ban.Subject, accountPrefix) {
		return
	}
	for _, r := range s.rooms {
		for key, seat := range r.seats {
			if seat.subject == ban.Subject {
				// A tick later, so that a player who is just arriving is there to remove.
				r.post(func() { r.post(func() { r.host.Kick(key, wire.CloseBanned, ban.Reason) }) })
			}
		}
	}
}

// checkBan refuses a banned subject. While a shared directory is out of reach,
// only the bans that this server has heard of apply.
func (s *Server) checkBan(ctx context.Context, subject string) error {
	ban, err := s.memory.Banned(ctx, subject)
	if err != nil && s.shared != nil {
		ban, err = ask(ctx, s, func(ctx context.Context, d directory.Directory) (directory.Ban, error) { return d.Banned(ctx, subject) })
	}
	if err != nil {
		return nil
	}
	return &refusal{wire.CloseBanned, ban.Reason}
}
