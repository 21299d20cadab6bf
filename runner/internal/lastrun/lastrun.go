// Package lastrun remembers how the last run was started, and why its tests failed, for the commands that decide on
// those failures.
package lastrun

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/litrun/litrun/internal/plainfile"
	"github.com/litrun/litrun/runner/internal/causes"
	"github.com/litrun/litrun/runner/internal/state"
)

// format changes whenever a Run of another release would be misread.
const format = 1

// A Run is what is kept. Its paths are full ones.
type Run struct {
	Format int

	Paths        []string
	Tools        map[string]string
	SearchPath   []string
	Shell        string
	ConfigPrefix string
	Params       map[string]string
	Launcher     string

	Causes []causes.Cause
}

func file(cacheDir, dir string) string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	return state.SuiteDir(filepath.Join(cacheDir, "runs"), dir) + ".json"
}

// Save makes r the last run for each of the folders.
func (r Run) Save(cacheDir string, dirs []string) error {
	r.Format = format
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	text = append(text, '\n')
	for _, dir := range dirs {
		path := file(cacheDir, dir)
		if old, _ := plainfile.Read(path); bytes.Equal(old, text) { // reading is far cheaper than replacing
			continue
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := state.WriteBytes(path, text); err != nil {
			return err
		}
	}
	return nil
}

// Load returns the last run for path, or for the nearest folder above it that has one.
func Load(cacheDir, path string) (*Run, error) {
	const advice = "run the tests first, with the same --cache-dir"
	dir, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(file(cacheDir, dir))
	for errors.Is(err, fs.ErrNotExist) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		data, err = os.ReadFile(file(cacheDir, dir))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("no run is on record for %s; %s", path, advice)
	}
	if err != nil {
		return nil, err
	}
	var r Run
	if json.Unmarshal(data, &r) != nil || r.Format != format {
		return nil, fmt.Errorf("the record of the last run is damaged, or of another release; %s", advice)
	}
	return &r, nil
}
