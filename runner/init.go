package runner

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/litrun/litrun/runner/internal/config"
	"github.com/litrun/litrun/runner/internal/litconfig"
)

//go:embed internal/starter
var starter embed.FS

// InitOptions are the settings of Init.
type InitOptions struct {
	Dir string // empty for the current folder

	// FromLit writes only the config.toml that means what the lit configuration in Dir does, if there is one.
	FromLit bool
	Lit     LitOptions

	Stdout, Stderr io.Writer // nil discards
}

// Init writes a starter suite whose tests pass on an embedded llc for AMDGPU. It overwrites no file:
// if one is in the way, it writes nothing.
func Init(ctx context.Context, opts InitOptions) error {
	o := Options{
		Paths: []string{cmp.Or(opts.Dir, ".")}, Lit: opts.Lit, Stdout: opts.Stdout, Stderr: opts.Stderr,
	}.withDefaults()
	dir := o.Paths[0]
	files, err := starterFiles()
	if opts.FromLit {
		files, err = o.translateLit(ctx)
	} else if litconfig.Exists(dir, o.Lit.ConfigPrefix) {
		err = fmt.Errorf("%s has a lit configuration, which litrun runs as it is; --from-lit translates it", dir)
	}
	if err != nil {
		return err
	}
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return fmt.Errorf("%s already exists", filepath.Join(dir, name))
		}
	}
	for _, name := range names {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(dir, 0o777), os.WriteFile(path, files[name], 0o666)); err != nil {
			return err
		}
		fmt.Fprintln(o.Stdout, "wrote", path)
	}
	return nil
}

func starterFiles() (map[string][]byte, error) {
	paths, err := fs.Glob(starter, "internal/starter/*")
	files := map[string][]byte{}
	for _, path := range paths {
		if err == nil {
			files[filepath.Base(path)], err = starter.ReadFile(path)
		}
	}
	return files, err
}

func (o Options) translateLit(ctx context.Context) (map[string][]byte, error) {
	dir, err := filepath.Abs(o.Paths[0])
	if err != nil {
		return nil, err
	}
	if !litconfig.Exists(dir, o.Lit.ConfigPrefix) {
		return nil, fmt.Errorf("%s has no lit configuration", o.Paths[0])
	}
	opts, err := o.engineOptions()
	if err != nil {
		return nil, err
	}
	opts.Lit.Paths = []string{dir}
	tests, release, err := opts.Lit.Discover(ctx, o.Stderr)
	if err != nil {
		return nil, err
	}
	defer release()
	text, err := litconfig.Translate(dir, tests)
	return map[string][]byte{config.FileName: text}, err
}
