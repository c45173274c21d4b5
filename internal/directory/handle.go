package directory

// A Shared directory is one that a program can pass on but not call, so that
// the methods of Directory are no part of the public API.
type Shared interface{ directory() Directory }

// A Handle makes a Directory Shared.
type Handle struct{ held Directory }

func (h Handle) directory() Directory { return h.held }

// Share returns a handle to d.
func Share(d Directory) Handle { return Handle{d} }

// Of returns the directory behind s, or nil for nil.
func Of(s Shared) Directory {
	if s == nil {
		return nil
	}
	return s.directory()
}
