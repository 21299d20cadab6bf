package observe

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"

	"github.com/litrun/litrun/internal/plainfile"
	"github.com/litrun/litrun/runner/internal/state"
)

const (
	digestSize    = 16        // bytes of SHA-256
	minRemembered = 256 << 10 // a smaller file is read about as fast as its digest is looked up
	maxRemembered = 4096      // files
)

// A Disk reads files for their digests: each version of a file once and, if it is large, once for all runs.
// It is safe for concurrent use.
type Disk struct {
	byStamps   bool
	table      state.Table
	remembered func() map[string]string // "stamp:digest" by path
	digests    sync.Map                 // a stamp to func() (string, error)

	mu    sync.Mutex
	added map[string]string
}

// NewDisk returns a Disk that remembers digests in cacheDir.
func NewDisk(cacheDir string) *Disk {
	table := state.Table(filepath.Join(cacheDir, "digests.txt"))
	return &Disk{table: table, remembered: sync.OnceValue(table.Read), added: map[string]string{}}
}

// ByStamps returns a Disk that takes a file's stamp for its digest. It reads next to nothing, but to it a file that
// has been touched or copied has changed.
func ByStamps() *Disk { return &Disk{byStamps: true} }

// Save stores the digests that are new.
func (d *Disk) Save() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.added) == 0 {
		return nil
	}
	changes := d.added
	d.added = map[string]string{}
	if len(d.remembered()) > maxRemembered {
		_ = os.Remove(string(d.table)) // those that are still in use come back
	}
	return d.table.Update(filepath.Dir(string(d.table)), changes)
}

// Self returns a digest of the running program.
func (d *Disk) Self() (string, error) {
	path, err := os.Executable()
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return "", err
	}
	s := lstat(path)
	if runtime.GOOS == "linux" {
		running, runningErr := os.Stat("/proc/self/exe")
		named, namedErr := os.Stat(path)
		if runningErr == nil && (namedErr != nil || !os.SameFile(running, named)) {
			return "", errors.New("litrun has been replaced since it started")
		}
	}
	return d.digest(path, s)
}

func (d *Disk) digest(path string, s status) (string, error) {
	if d.byStamps && !s.fresh {
		return strconv.FormatUint(s.stamp, 16), nil
	}
	if s.fresh || s.size < 4<<10 {
		return readDigest(path, s)
	}
	once, ok := d.digests.Load(s.stamp)
	if !ok {
		once, _ = d.digests.LoadOrStore(s.stamp, sync.OnceValues(func() (string, error) { return d.recall(path, s) }))
	}
	digest, err := once.(func() (string, error))()
	if err != nil {
		d.digests.Delete(s.stamp) // descriptors may have been short
	}
	return digest, err
}

func (d *Disk) recall(path string, s status) (string, error) {
	if s.size < minRemembered {
		return readDigest(path, s)
	}
	prefix := strconv.FormatUint(s.stamp, 16) + ":"
	if digest, ok := strings.CutPrefix(d.remembered()[path], prefix); ok && len(digest) == 2*digestSize {
		return digest, nil
	}
	digest, err := readDigest(path, s)
	if err == nil {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.added[path] = prefix + digest
	}
	return digest, err
}

func readDigest(path string, s status) (string, error) {
	sum := sha256.New()
	if err := copyFile(sum, path, s.size); err != nil {
		return "", err
	}
	if !lstat(path).same(s) {
		return "", fmt.Errorf("%s changed while it was read", path)
	}
	return hex.EncodeToString(sum.Sum(nil)[:digestSize]), nil
}

func copyFile(to io.Writer, path string, size int64) error {
	file, err := plainfile.Open(path)
	if err != nil {
		return err
	}
	_, err = io.CopyBuffer(to, io.LimitReader(file, size), make([]byte, min(size+1, 256<<10)))
	return errors.Join(err, file.Close())
}

// Mentions reports whether the regular file at path may hold any of the texts.
func Mentions(path string, texts []string) bool {
	s := lstat(path)
	search := searcher{texts: texts}
	return s.isFile() && (copyFile(&search, path, s.size) != nil || search.found)
}

// A searcher looks for texts in what is written to it.
type searcher struct {
	texts []string
	tail  []byte // a text may be split between two writes
	found bool
}

func (s *searcher) Write(p []byte) (int, error) {
	longest := 0
	for _, text := range s.texts {
		longest = max(longest, len(text))
	}
	s.tail = append(s.tail, p[:min(len(p), longest)]...)
	for _, text := range s.texts {
		s.found = s.found || bytes.Contains(s.tail, []byte(text)) || bytes.Contains(p, []byte(text))
	}
	rest := s.tail
	if len(p) > longest {
		rest = p
	}
	s.tail = append(s.tail[:0], rest[max(0, len(rest)-longest):]...)
	return len(p), nil
}
