// Package site serves a game's files and the SDK, compressed and tagged with a
// hash of their content.
//
// A browser must check each file on each visit, so that a page never outlives
// its server's schema. No date is sent or compared, since a rollback brings
// back an older one. Only a steps' module and a level are kept unchecked, since their addresses have their hashes.
package site

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzhttp"
)

// Handler serves files by the request's path, and a folder by its index.html.
// It lists no folder, and hides every name that starts with a dot but the
// top-level folder .well-known. It also hides a game's database.
func Handler(files fs.FS) http.Handler {
	return &folder{files: files, cache: newCache(maxZipped, maxEntries)}
}

// File serves data whatever the path. The name's extension gives its type.
func File(name string, data []byte) http.Handler { return inMemory(name, data, "no-cache") }

// Immutable is File for data whose hash is in its address, so that a browser need never ask again.
func Immutable(data []byte) http.Handler { return inMemory("", data, forEver) }

func inMemory(name string, data []byte, caching string) http.Handler {
	prepared := sync.OnceValues(func() (content, error) { return prepare(name, bytes.NewReader(data), int64(len(data))) })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c, _ := prepared() // reading memory cannot fail
		w.Header().Set("Cache-Control", caching)
		serve(w, r, c, bytes.NewReader(data))
	})
}

type folder struct {
	files fs.FS
	cache *cache
}

func (f *folder) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-cache") // a 404 too, which the next deploy may fill
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "only GET and HEAD are served here", http.StatusMethodNotAllowed)
		return
	}
	clean := path.Clean("/" + r.URL.Path)
	if clean == "/" || strings.HasSuffix(r.URL.Path, "/") {
		clean = path.Join(clean, "index.html")
	}
	name := clean[1:]
	switch {
	case f.isPublic(name):
		if err := f.serveFile(w, r, name); errors.Is(err, errDatabase) {
			http.NotFound(w, r)
		} else if err != nil {
			http.Error(w, "the file cannot be read", http.StatusInternalServerError)
		}
	case f.isPublic(name + "/index.html"):
		addSlash(w, r)
	default:
		http.NotFound(w, r)
	}
}

// addSlash redirects to a folder, since its page's relative links need the slash. The target is relative, to work under a prefix.
func addSlash(w http.ResponseWriter, r *http.Request) {
	target := url.URL{Path: "./" + path.Base(r.URL.Path) + "/", RawQuery: r.URL.RawQuery}
	w.Header().Set("Location", target.String())
	w.WriteHeader(http.StatusMovedPermanently)
}

// Under serves a handler both as it is and under a prefix such as "/games/gems", which may be empty.
func Under(prefix string, handler http.Handler) http.Handler {
	stripped := http.StripPrefix(prefix, handler)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasPrefix(r.URL.Path, prefix+"/"):
			stripped.ServeHTTP(w, r)
		case prefix != "" && r.URL.Path == prefix:
			addSlash(w, r)
		default:
			handler.ServeHTTP(w, r)
		}
	})
}

// isPublic reports whether name is a regular file that may be served.
func (f *folder) isPublic(name string) bool {
	if strings.Contains("/"+strings.TrimPrefix(name, ".well-known/"), "/.") || isOpenDatabase(f.files, name) {
		return false
	}
	info, err := fs.Stat(f.files, name)
	return err == nil && info.Mode().IsRegular()
}

// serveFile takes the stamp, the hash and the body from one open file, so that
// they agree while a deploy replaces it.
func (f *folder) serveFile(w http.ResponseWriter, r *http.Request, name string) error {
	file, err := f.files.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	body, ok := file.(io.ReadSeeker)
	if !ok {
		return errors.ErrUnsupported
	}
	c, err := f.cache.get(name, stampOf(info), func() (content, error) { return prepare(name, body, info.Size()) })
	if err != nil {
		return err
	}
	if stepsModule.MatchString(r.URL.Path) {
		w.Header().Set("Cache-Control", forEver)
	}
	serve(w, r, c, body)
	return nil
}

const forEver = "public, max-age=31536000, immutable"

// stepsModule matches the name that `umpire gen` gives one, and what a bundler makes of that.
var stepsModule = regexp.MustCompile(`(^|/)steps-[0-9a-f]{16}([-.][\w-]+)?\.wasm$`)

func serve(w http.ResponseWriter, r *http.Request, c content, body io.ReadSeeker) {
	header := w.Header()
	header.Set("Content-Type", c.mediaType)
	header.Set("ETag", c.tag)
	header.Add("Vary", "Accept-Encoding")
	// Ranges and If-Match need the strong tag, which stands for the plain bytes alone.
	if c.zipped != nil && r.Header.Get("Range") == "" && r.Header.Get("If-Match") == "" && acceptsGzip(r) {
		body = bytes.NewReader(c.zipped)
		header.Set("ETag", "W/"+c.tag)
		header.Set("Content-Encoding", "gzip")
		header.Set("Content-Length", strconv.Itoa(len(c.zipped)))
	}
	http.ServeContent(renewing{w}, r, "", time.Time{}, body)
}

var negotiate, _ = gzhttp.NewWrapper(gzhttp.EnableZstd(false), gzhttp.AcceptWildcards(true)) // these options are valid

// acceptsGzip has gzhttp read Accept-Encoding. It exports no parser, and would
// compress each reply anew, so it is shown a request and its choice is observed.
func acceptsGzip(r *http.Request) (accepted bool) {
	probe := &http.Request{Method: http.MethodGet, Header: http.Header{"Accept-Encoding": r.Header["Accept-Encoding"]}}
	negotiate(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, accepted = w.(*gzhttp.GzipResponseWriter)
	}))(discard{}, probe)
	return accepted
}

type discard struct{}

func (discard) Header() http.Header         { return http.Header{} }
func (discard) Write(p []byte) (int, error) { return len(p), nil }
func (discard) WriteHeader(int)             {}
