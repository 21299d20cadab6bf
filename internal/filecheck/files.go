package filecheck

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"unsafe"

	"github.com/litrun/litrun/checks"
	"github.com/litrun/litrun/internal/plainfile"
)

// A Cache holds parsed check files. The zero value is ready, and it is safe for concurrent use.
type Cache struct {
	mu      sync.Mutex
	entries map[string]cacheEntry
}

type cacheEntry struct {
	text   string
	source *checks.Source
}

// source compares texts rather than times: a RUN line may rewrite a check file within one tick of the clock.
func (c *Cache) source(name, text string) *checks.Source {
	if c == nil {
		return checks.NewSource(name, text)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	entry, ok := c.entries[name]
	if !ok || entry.text != text {
		if c.entries == nil {
			c.entries = map[string]cacheEntry{}
		}
		entry = cacheEntry{text, checks.NewSource(name, text)}
		c.entries[name] = entry
	}
	return entry.source
}

// read returns the text of a file, or of stdin for "-", and the name by which messages call it.
func read(path, dir string, stdin io.Reader) (name, text string, err error) {
	name, from := "<stdin>", stdin
	if path != "-" {
		name = path
		if path == "/dev/null" { // on every system, as under lit
			return name, "", nil
		}
		if path != "/dev/stdin" { // in process, that is the stream given
			if !filepath.IsAbs(path) && dir != "" {
				path = dir + string(filepath.Separator) + path
			}
			f, err := plainfile.Open(path)
			if err != nil {
				return name, "", err
			}
			defer func() { _ = f.Close() }()
			from = f
		}
	}
	if from == nil {
		return name, "", nil
	}
	var buf bytes.Buffer
	switch from := from.(type) {
	case *os.File:
		if info, err := from.Stat(); err == nil && info.Mode().IsRegular() {
			buf.Grow(int(info.Size()) + bytes.MinRead)
		}
	case interface{ Len() int }:
		buf.Grow(from.Len() + bytes.MinRead)
	}
	_, err = io.Copy(&buf, struct{ io.Reader }{from})
	// Nothing else holds the bytes, and an input can be hundreds of megabytes.
	return name, unsafe.String(unsafe.SliceData(buf.Bytes()), buf.Len()), err
}

// reason words a file's error as the C library does.
func reason(err error) string {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	text := err.Error()
	return strings.ToUpper(text[:min(1, len(text))]) + text[min(1, len(text)):]
}
