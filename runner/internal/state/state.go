// Package state keeps what one run leaves for the next: timings and cached results.
// Losing it costs only time, so what is damaged is ignored.
package state

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/litrun/litrun/internal/plainfile"
)

// DefaultDir returns the folder for the state of all suites.
func DefaultDir() string {
	if sandbox := os.Getenv("TEST_TMPDIR"); sandbox != "" { // under Bazel nothing else is writable
		return filepath.Join(sandbox, "litrun")
	}
	if dir, err := os.UserCacheDir(); err == nil && isWritable(filepath.Join(dir, "litrun")) {
		return filepath.Join(dir, "litrun")
	}
	// Whoever can write to the folder can make tests pass, so one that another user has made is passed over.
	for suffix := ""; ; suffix += "+" {
		dir := filepath.Join(os.TempDir(), fmt.Sprint("litrun-", os.Getuid(), suffix))
		if err := os.Mkdir(dir, 0o700); !os.IsExist(err) || isOwn(dir) {
			return dir
		}
	}
}

// SuiteDir returns the folder in cacheDir for the suite at root. Its name needs no quoting.
func SuiteDir(cacheDir, root string) string {
	sum := sha256.Sum256([]byte(root))
	return filepath.Join(cacheDir, fmt.Sprintf("%x", sum[:8]))
}

// A Table is a file of lines, each a value, a space and the name of a test: the format of lit's timings.
type Table string

// Rows yields each name with its value. Of two rows with one name, the later counts.
func (t Table) Rows(yield func(name, value string) bool) {
	data, _ := plainfile.Read(string(t))
	for line := range strings.Lines(string(data)) {
		value, name, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
		if name != "" && !yield(name, value) {
			return
		}
	}
}

// Read returns the values by name.
func (t Table) Read() map[string]string { return maps.Collect(t.Rows) }

// A Row is a line of a Table.
type Row struct{ Name, Value string }

// Update lays changes over the rows that are on disk now. Runs take turns through a lock in lockDir.
func (t Table) Update(lockDir string, changes map[string]string) error {
	var added []Row
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		added = append(added, Row{name, changes[name]})
	}
	return t.Rewrite(lockDir, added, func(name, _ string) bool {
		_, changed := changes[name]
		return !changed
	})
}

// Rewrite is Update for a caller that says which of the rows on disk to keep.
func (t Table) Rewrite(lockDir string, added []Row, keep func(name, value string) bool) error {
	return Exclusively(lockDir, func() error {
		text := make([]byte, 0, 32*len(added))
		add := func(name, value string) {
			if strings.IndexByte(name, '\n') < 0 && strings.IndexByte(name, '\r') < 0 {
				text = append(append(append(append(text, value...), ' '), name...), '\n')
			}
		}
		// A run of one test must not pay for sorting the rows of all the others.
		for name, value := range t.Rows {
			if keep(name, value) {
				add(name, value)
			}
		}
		for _, row := range added {
			add(row.Name, row.Value)
		}
		if err := os.MkdirAll(filepath.Dir(string(t)), 0o777); err != nil {
			return err
		}
		return WriteBytes(string(t), text)
	})
}

// WriteBytes is WriteFile for a text that is at hand.
func WriteBytes(path string, text []byte) error {
	return WriteFile(path, func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	})
}

// WriteFile replaces a file in one step, so that a reader or a second writer meets the old or the new one whole.
func WriteFile(path string, write func(io.Writer) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(file)
	if err = errors.Join(write(buffered), buffered.Flush(), file.Chmod(0o644), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}
