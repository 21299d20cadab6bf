package cache

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// A memo computes each value once, however many goroutines ask for it.
type memo[K comparable, V any] struct{ values sync.Map }

func (m *memo[K, V]) get(key K, compute func() V) V {
	value, ok := m.values.Load(key)
	if !ok {
		value, _ = m.values.LoadOrStore(key, sync.OnceValue(compute))
	}
	return value.(func() V)()
}

// A file is a regular file or a folder, read when first needed.
type file struct {
	path, real string // real has its links resolved
	info       fs.FileInfo
	content    func() content
	names      func() ([]string, error)
	listing    func() (string, error) // a digest of the names, sizes and times of a folder's files
}

type content struct {
	digest      string
	binary      bool     // it is a program or a shared library
	scriptWords []string // if it starts with #!
	err         error
}

// file returns nil if there is no regular file or folder at path.
func (k *Keys) file(path string) *file {
	return k.files.get(path, func() *file {
		info, err := os.Stat(path)
		if err != nil || !info.IsDir() && !info.Mode().IsRegular() {
			return nil
		}
		f := &file{path: path, info: info}
		if f.real, err = filepath.EvalSymlinks(path); err != nil {
			f.real = path
		}
		f.content, f.names, f.listing = sync.OnceValue(f.read), sync.OnceValues(f.readNames),
			sync.OnceValues(f.readListing)
		return f
	})
}

// maxScript is how much of a script is searched for the programs that it runs.
const maxScript = 16 << 10

// The first bytes of ELF, Mach-O and PE files.
var binaryMagic = []string{"\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe", "MZ"}

func (f *file) read() (c content) {
	in, err := os.Open(f.path)
	if err != nil {
		return content{err: err}
	}
	defer func() { _ = in.Close() }()
	r := bufio.NewReaderSize(in, int(min(f.info.Size(), 256<<10)))
	head, _ := r.Peek(maxScript) // a shorter file gives what it has
	if bytes.HasPrefix(head, []byte("#!")) {
		c.scriptWords = pieces(string(head[2:]))
	}
	c.binary = slices.ContainsFunc(binaryMagic, func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) })
	sum := sha256.New()
	_, c.err = io.Copy(sum, struct{ io.Reader }{r})
	c.digest = fmt.Sprintf("%x %v", sum.Sum(nil), f.info.Mode()&0o100 != 0)
	return c
}

func (f *file) readNames() ([]string, error) {
	entries, err := os.ReadDir(f.path)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, err
}

func (f *file) readListing() (string, error) {
	names, err := f.names()
	sum := sha256.New()
	for _, name := range names {
		if info, err := os.Stat(filepath.Join(f.path, name)); err == nil && !info.IsDir() {
			fmt.Fprintf(sum, "%q %d %d\n", name, info.Size(), info.ModTime().UnixNano())
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil)), err
}
