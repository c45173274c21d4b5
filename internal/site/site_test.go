package site

import (
	"compress/gzip"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"
)

var script = strings.Repeat("console.log('a game');\n", 500)

type reply struct {
	*httptest.ResponseRecorder
	text   string // decoded
	zipped bool
}

func get(t *testing.T, h http.Handler, target string, header ...string) reply {
	t.Helper()
	request := httptest.NewRequest(http.MethodGet, target, nil)
	for i := 0; i < len(header); i += 2 {
		request.Header.Add(header[i], header[i+1])
	}
	r := reply{ResponseRecorder: httptest.NewRecorder()}
	h.ServeHTTP(r.ResponseRecorder, request)
	r.text, r.zipped = r.Body.String(), r.Header().Get("Content-Encoding") == "gzip"
	if length := r.Header().Get("Content-Length"); r.Code == http.StatusOK && length != strconv.Itoa(len(r.text)) {
		t.Errorf("%s: Content-Length is %q for %d bytes", target, length, len(r.text))
	}
	if r.zipped {
		unzipped, err := gzip.NewReader(strings.NewReader(r.text))
		if err != nil {
			t.Fatal(err)
		}
		text, _ := io.ReadAll(unzipped)
		r.text = string(text)
	}
	return r
}

// holding makes files that each hold their name and the script.
func holding(names ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for _, name := range names {
		files[name] = &fstest.MapFile{Data: []byte(name + script)}
	}
	return files
}

func TestWhatIsServed(t *testing.T) {
	h := Handler(holding("index.html", "a b/index.html", "levels/one.json", "levels/.env", ".env", ".git/config",
		".well-known/security.txt", ".well-known/.env", ".well-known/.git/config", "levels/.well-known/a", ".well-known-not/a", "odd/index.html/a"))
	for target, name := range map[string]string{
		"/": "index.html", "/index.html": "index.html", "/a%20b/": "a b/index.html", "/levels/one.json?v=2": "levels/one.json",
		"/.well-known/security.txt": ".well-known/security.txt", "/levels/../../index.html": "index.html",
	} {
		if got := get(t, h, target); got.text != name+script {
			t.Errorf("%s: got %d %.30q", target, got.Code, got.text)
		}
	}
	for _, target := range []string{
		"/levels", "/levels/", "/odd/", "/levels/one.json/", "/.env", "/%2eenv", "/levels/.env", "/levels%2f.env", "/.git/config", "/levels/../.env",
		"/.well-known", "/.well-known/", "/.well-known/.env", "/.well-known//.env", "/.well-known/.git/config", "/.well-known/../.env",
		"/levels/.well-known/a", "/.well-known-not/a", "/a%00",
	} {
		if got := get(t, h, target); got.Code != http.StatusNotFound {
			t.Errorf("%s: got %d %.30q, want 404", target, got.Code, got.text)
		}
	}
	if got := get(t, h, "/a%20b?room=7"); got.Code != http.StatusMovedPermanently || got.Header().Get("Location") != "./a%20b/?room=7" {
		t.Errorf("a folder without its slash: got %d %v", got.Code, got.Header())
	}
}

func TestEncodingsAndTags(t *testing.T) {
	for _, h := range []http.Handler{Handler(fstest.MapFS{"main.js": {Data: []byte(script)}}), File("main.js", []byte(script))} {
		for accept, want := range map[string]bool{
			"gzip, deflate, br, zstd": true, "gzip;q=0.5": true, "br;q=1.0, GZIP ; q=0.001": true, "*": true,
			"": false, "identity": false, "br, zstd": false, "gzip;q=0": false, "gzip ; q=0.000": false, "*, gzip;q=0": false, "notgzip": false,
		} {
			first := get(t, h, "/main.js", "Accept-Encoding", accept)
			if first.zipped != want || first.text != script || first.Header().Get("Vary") != "Accept-Encoding" ||
				!strings.HasPrefix(first.Header().Get("Content-Type"), "text/javascript") || first.Header().Get("Cache-Control") != "no-cache" {
				t.Errorf("%q: got %v, want gzip %v", accept, first.Header(), want)
			}
			if second := get(t, h, "/main.js", "Accept-Encoding", accept, "If-None-Match", first.Header().Get("ETag")); second.Code != http.StatusNotModified || second.text != "" {
				t.Errorf("%q: a second visit got %d", accept, second.Code)
			}
		}
		if part := get(t, h, "/main.js", "Accept-Encoding", "gzip", "Range", "bytes=8-10"); part.text != "log" || part.zipped {
			t.Errorf("a range got %d %.30q", part.Code, part.text)
		}
	}
}

func TestARollbackIsServed(t *testing.T) {
	dir := t.TempDir()
	h, built := Handler(os.DirFS(dir)), time.Now().Add(-time.Hour)
	deploy := func(text string, modified time.Time) {
		name := filepath.Join(dir, "index.html")
		if err := os.WriteFile(name, []byte(text+script), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(name, modified, modified); err != nil {
			t.Fatal(err)
		}
	}
	visit := func(tag string) reply {
		return get(t, h, "/", "Accept-Encoding", "gzip", "If-None-Match", tag, "If-Modified-Since", time.Now().UTC().Format(http.TimeFormat))
	}
	// All have one size. The second is older than the first, and the third has the second's date.
	tag := ""
	for i, age := range []time.Duration{0, time.Hour, time.Hour} {
		deploy(strconv.Itoa(i), built.Add(-age))
		time.Sleep(25 * time.Millisecond) // for the stamp to settle, so that the cache is in play
		got := visit(tag)
		if got.text != strconv.Itoa(i)+script {
			t.Fatalf("deploy %d: got %d %.10q", i, got.Code, got.text)
		}
		tag = got.Header().Get("ETag")
	}
	deploy("2", time.Now())
	if got := visit(tag); got.Code != http.StatusNotModified {
		t.Errorf("the same bytes, deployed again: got %d", got.Code)
	}
}

// counted counts the bytes that are read from its files.
type counted struct {
	files fs.FS
	read  atomic.Int64
}

type countedFile struct {
	fs.File
	io.Seeker
	read *atomic.Int64
}

func (c *counted) Open(name string) (fs.File, error) {
	file, err := c.files.Open(name)
	seeker, _ := file.(io.Seeker)
	return countedFile{file, seeker, &c.read}, err
}

func (f countedFile) Read(p []byte) (int, error) {
	n, err := f.File.Read(p)
	f.read.Add(int64(n))
	return n, err
}

func TestAFileIsReadOnce(t *testing.T) {
	files := &counted{files: holding("a.js")}
	h := Handler(files)
	var visitors sync.WaitGroup
	for range 20 {
		visitors.Go(func() { get(t, h, "/a.js", "Accept-Encoding", "gzip") })
	}
	visitors.Wait()
	if got, want := files.read.Load(), int64(len("a.js"+script)); got != want {
		t.Errorf("read %d bytes, want %d", got, want)
	}
}

func TestAFileThatWasJustWrittenIsReadAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		files := fstest.MapFS{"a.js": {Data: []byte("1" + script), ModTime: time.Now()}}
		h := Handler(files)
		get(t, h, "/a.js")
		files["a.js"].Data[0] = '2'
		if got := get(t, h, "/a.js", "Accept-Encoding", "gzip"); got.text[0] != '2' {
			t.Error("a second write with the same stamp was missed")
		}
	})
}

func TestMemoryIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		files := &counted{files: holding("a.js", "b.js", "c.js", "d.js")}
		one := get(t, Handler(files), "/a.js", "Accept-Encoding", "gzip").Body.Len()
		h := &folder{files: files, cache: newCache(one*3/2, 3)}
		zipped := func(name string) bool {
			got := get(t, h, "/"+name, "Accept-Encoding", "gzip")
			if got.text != name+script {
				t.Fatalf("%s: got %.30q", name, got.text)
			}
			return got.zipped
		}
		if !zipped("a.js") || zipped("b.js") {
			t.Fatal("want the first file compressed, and no room for the second")
		}
		files.read.Store(0)
		if !zipped("a.js") || zipped("b.js") || files.read.Load() != int64(len("b.js"+script)) {
			t.Errorf("a second round read %d bytes, want only the plain file's", files.read.Load())
		}
		time.Sleep(idle)
		if !zipped("b.js") {
			t.Error("an idle file kept its room")
		}
		for _, name := range []string{"a.js", "c.js", "d.js"} {
			zipped(name)
		}
		if len(h.cache.entries) != 3 {
			t.Errorf("holds %d entries, want 3", len(h.cache.entries))
		}
	})
}

func TestAHugeFileIsNotCompressedIntoMemory(t *testing.T) {
	for size, want := range map[int64]bool{maxCompressed: true, maxCompressed + 1: false} {
		c, err := prepare("game.js", strings.NewReader(script), size)
		if err != nil || (c.zipped != nil) != want {
			t.Errorf("at %d bytes, it is compressed: %t (%v)", size, c.zipped != nil, err)
		}
	}
}

func TestOnlyAStepsModuleIsCachedUnchecked(t *testing.T) {
	kept := []string{"gen/sdk/steps-0123456789abcdef.wasm", "assets/steps-0123456789abcdef-B_x-9aZq.wasm"}
	checked := []string{"steps.wasm", "steps-0123456789abcdef.js", "my-steps-0123456789abcdef.wasm"}
	h := Handler(holding(append(kept, checked...)...))
	for _, name := range kept {
		r := get(t, h, "/"+name, "Accept-Encoding", "gzip")
		if !r.zipped || r.Header().Get("Content-Type") != "application/wasm" || !strings.Contains(r.Header().Get("Cache-Control"), "immutable") {
			t.Errorf("%s has %v", name, r.Header())
		}
	}
	for _, name := range append(checked, "steps-ffffffffffffffff.wasm") { // which the next deploy may bring
		if got := get(t, h, "/"+name).Header().Get("Cache-Control"); got != "no-cache" {
			t.Errorf("%s is cached as %q", name, got)
		}
	}
}
