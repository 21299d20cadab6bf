package update

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/litrun/litrun/runner/internal/linediff"
)

// An Edit is a new text for a file.
type Edit struct {
	Path     string
	Old, New string
	Creates  bool
	removes  bool
}

func (e Edit) reverse() Edit { return Edit{Path: e.Path, Old: e.New, New: e.Old, removes: e.Creates} }

// Diff returns the edit as diff -u prints it, for a file called name.
func (e Edit) Diff(name string) string {
	return linediff.Unified(name, name,
		linediff.Hunks(slices.Collect(strings.Lines(e.Old)), slices.Collect(strings.Lines(e.New)), 3))
}

// replacing keeps two tests that share a golden file from both finding it unchanged.
var replacing sync.Mutex

// Apply replaces the file in one step, so that it is old or new whatever happens. It follows links, keeps the mode,
// and refuses if the file no longer holds the old text.
func (e Edit) Apply() error {
	path, mode := e.Path, fs.FileMode(0o644)
	if e.removes {
		return os.Remove(path)
	}
	if !e.Creates {
		var err error
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		mode = info.Mode()
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".litrun-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temp.Name()) }() // gone already if all went well
	_, err = temp.WriteString(e.New)
	if err = errors.Join(err, temp.Chmod(mode), temp.Sync(), temp.Close()); err != nil {
		return err
	}

	replacing.Lock()
	defer replacing.Unlock()
	switch now, err := os.ReadFile(path); {
	case err != nil && (!e.Creates || !errors.Is(err, fs.ErrNotExist)):
		return err
	case string(now) != e.Old && string(now) != e.New:
		return fmt.Errorf("%s has changed since it was read", filepath.Base(e.Path))
	}
	return os.Rename(temp.Name(), path)
}
