package playback

import (
	"crypto/subtle"
	"os"
	"strings"

	"github.com/umpire/umpire/internal/recording"
	"github.com/umpire/umpire/internal/track"
)

// Variable names the environment variable by which `umpire replay --watch` has a server show a file. It holds an id, a space and a path.
const Variable = "UMPIRE_WATCH"

// Local is a file that all who know its id may watch whole. The zero value is none.
type Local struct{ ID, Path string }

// LocalAsked returns the file that [Variable] names, if any.
func LocalAsked() Local {
	if id, path, _ := strings.Cut(os.Getenv(Variable), " "); id != "" && path != "" {
		return Local{id, path}
	}
	return Local{}
}

func (l Local) is(id string) bool {
	return l.ID != "" && subtle.ConstantTimeCompare([]byte(l.ID), []byte(id)) == 1
}

// Open returns the file's showing.
func (l Local) Open() (*Showing, error) {
	file, err := recording.OpenFile(l.Path)
	if err != nil {
		return nil, err
	}
	s, err := Whole(file)
	if err != nil {
		_ = file.Close() // it was only read
	}
	return s, err
}

// Whole returns all of a file, with everything allowed to anyone.
func Whole(file *recording.File) (s *Showing, err error) {
	s = &Showing{part: &track.Part{To: track.At(file.Last), Anyone: true, AnyPlayer: true, Overview: true, Private: true}}
	if s.Recording, err = track.Open(file); err == nil {
		s.seated, err = s.Roster()
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}
