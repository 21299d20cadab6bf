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

// Read returns the values by name.
func (t Table) Read() map[string]string {
	data, _ := os.ReadFile(string(t))
	rows := map[string]string{}
	for line := range strings.Lines(string(data)) {
		if value, name, ok := strings.Cut(strings.TrimRight(line, "\r\n"), " "); ok && name != "" {
			rows[name] = value
		}
	}
	return rows
}

// Update lays changes over the rows that are on disk now, and keeps those whose value is valid.
// Runs take turns through a lock in lockDir.
func (t Table) Update(lockDir string, changes map[string]string, valid func(string) bool) error {
	return Exclusively(lockDir, func() error {
		rows := t.Read()
		maps.Copy(rows, changes)
		if err := os.MkdirAll(filepath.Dir(string(t)), 0o777); err != nil {
			return err
		}
		return WriteFile(string(t), func(w io.Writer) error {
			for _, name := range slices.Sorted(maps.Keys(rows)) {
				if valid(rows[name]) && !strings.ContainsAny(name, "\r\n") {
					fmt.Fprintln(w, rows[name], name)
				}
			}
			return nil
		})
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
