package site

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"mime"
	"net/http"
	"path"

	"github.com/klauspost/compress/gzhttp"
	"github.com/klauspost/compress/gzip"
)

// maxCompressed is the size in bytes of the largest file that is compressed.
const maxCompressed = 64 << 20

// compressing bounds the cores and the buffers that first requests take from rooms.
var compressing = make(chan struct{}, 2)

// content is what is worked out once for each version of a file.
type content struct {
	tag       string
	mediaType string
	zipped    []byte // nil if it saves less than a tenth
}

func prepare(name string, file io.Reader, size int64) (content, error) {
	head, err := io.ReadAll(io.LimitReader(file, 512)) // as much as sniffing reads
	if err != nil {
		return content{}, err
	}
	if isDatabase(head) {
		return content{}, errDatabase
	}
	c := content{mediaType: mime.TypeByExtension(path.Ext(name))}
	if c.mediaType == "" {
		c.mediaType = http.DetectContentType(head)
	}
	hash := sha256.New()
	body := io.TeeReader(io.LimitReader(io.MultiReader(bytes.NewReader(head), file), size), hash)
	if size <= maxCompressed && gzhttp.DefaultContentTypeFilter(c.mediaType) {
		c.zipped, err = compress(body, size)
	} else {
		_, err = io.Copy(io.Discard, body)
	}
	c.tag = fmt.Sprintf(`"%.16x"`, hash.Sum(nil))
	return c, err
}

func compress(body io.Reader, size int64) ([]byte, error) {
	compressing <- struct{}{}
	defer func() { <-compressing }()
	level := gzip.BestCompression
	if size > 4<<20 {
		level = gzip.DefaultCompression // the first visitor is waiting
	}
	var zipped bytes.Buffer
	w, _ := gzip.NewWriterLevel(&zipped, level) // the level is valid
	if _, err := io.Copy(w, body); err != nil {
		return nil, err
	}
	if err := w.Close(); err != nil || int64(zipped.Len()) >= size-size/10 {
		return nil, err
	}
	return bytes.Clone(zipped.Bytes()), nil // without the buffer's spare room
}
