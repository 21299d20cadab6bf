package filecheck

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/litrun/litrun/checks"
	"github.com/litrun/litrun/internal/plainfile"
)

// A Cache holds parsed check files. The zero value is ready, and it is safe for concurrent use.
type Cache struct {
	mu      sync.Mutex
	entries []cacheEntry // a test has few check files
}

type cacheEntry struct {
	name, text string
	source     *checks.Source
}

// source compares texts rather than times: a RUN line may rewrite a check file within one tick of the clock.
func (c *Cache) source(name, text string) *checks.Source {
	if c == nil {
		return checks.NewSource(name, text)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.entries, func(e cacheEntry) bool { return e.name == name })
	if i < 0 {
		i, c.entries = len(c.entries), append(c.entries, cacheEntry{})
	}
	entry := &c.entries[i]
	if entry.source == nil || entry.text != text {
		*entry = cacheEntry{name: name, text: text, source: checks.NewSource(name, text)}
	}
	return entry.source
}

// read returns the text of a file, or of stdin for "-", and the name by which messages call it.
func read(ctx context.Context, path, dir string, stdin io.Reader) (name, text string, err error) {
	var data []byte
	switch files := plainfile.For(ctx); {
	case path == "/dev/null": // on every system, as under lit
	case path != "-" && path != "/dev/stdin": // in process, that is the stream given
		full := path
		if !filepath.IsAbs(path) && dir != "" {
			full = dir + string(filepath.Separator) + path
		}
		data, err = files.Read(full)
	case stdin != nil:
		data, err = files.ReadAll(stdin)
	}
	if path == "-" {
		path = "<stdin>"
	}
	// Nothing else holds the bytes, and an input can be hundreds of megabytes.
	return path, unsafe.String(unsafe.SliceData(data), len(data)), err
}

// reason words a file's error as the C library does.
func reason(err error) string {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	text := err.Error()
	return strings.ToUpper(text[:min(1, len(text))]) + text[min(1, len(text)):]
}
