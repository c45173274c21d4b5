package umpire

import (
	"github.com/umpire/umpire/internal/playback"
	"github.com/umpire/umpire/internal/storage"
)

// forWatching returns the config as it is, unless `umpire replay --watch` has asked the server to show a file.
// That server needs none of what the game's own settings may reach, such as a production database.
func (c Config) forWatching() Config {
	local := playback.LocalAsked()
	if local.ID == "" {
		return c
	}
	return Config{Log: c.Log, Origins: c.Origins, Prefix: c.Prefix, Store: storage.Share(new(storage.Memory)), watch: local}
}

func (s *Server) newTheatre() *playback.Theatre {
	return playback.NewTheatre(playback.Config{Library: s.archive, Local: s.config.watch, URL: s.config.PublicURL, Limits: s.limits, Log: s.config.Log})
}
