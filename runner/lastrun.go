package runner

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/litrun/litrun/runner/internal/config"
	"github.com/litrun/litrun/runner/internal/lastrun"
	"github.com/litrun/litrun/runner/internal/report"
)

// saveLastRun leaves what Review and Accept need. They find it from the current folder, or from a suite's.
func (o RunOptions) saveLastRun(s *session, all *report.Report) {
	if o.NoExecute {
		return
	}
	here, _ := os.Getwd()
	run := lastrun.Run{
		Paths: fullPaths(o.Paths), Tools: map[string]string{}, SearchPath: fullPaths(o.SearchPath), Shell: o.Shell,
		ConfigPrefix: o.Lit.ConfigPrefix, Params: o.Lit.Params, Launcher: fullIfPath(o.Lit.Launcher),
		Causes: all.Causes,
	}
	for name, choice := range o.Tools {
		run.Tools[name] = fullIfPath(choice)
	}
	dirs := map[string]bool{here: true}
	for _, t := range s.discovered {
		dirs[t.Config.Suite.SourceRoot] = true
		if t.Config.Suite.Lit {
			dirs[t.Config.Suite.ExecRoot] = true
		}
	}
	if run.Paths == nil {
		run.Paths = defaultPaths(s.discovered[0].Config.Suite, here)
	}
	cacheDir, err := o.cacheDir()
	if err == nil {
		err = run.Save(cacheDir, slices.Collect(maps.Keys(dirs)))
	}
	if err != nil && len(all.Causes) > 0 {
		o.warn(fmt.Errorf("could not save the causes for review: %w", err))
	}
}

// defaultPaths returns what a run without paths has taken.
func defaultPaths(suite *config.Suite, here string) (paths []string) {
	if suite.Lit {
		return []string{here}
	}
	for _, path := range suite.Paths {
		if !filepath.IsAbs(path) {
			path = filepath.Join(suite.SourceRoot, path)
		}
		paths = append(paths, path)
	}
	return paths
}

func (o Options) cacheDir() (string, error) {
	opts, err := o.engineOptions()
	return opts.Lit.CacheDir, err
}

func fullPaths(paths []string) (full []string) {
	for _, path := range paths {
		path, _ = filepath.Abs(path) // discovery has done the same
		full = append(full, path)
	}
	return full
}

// fullIfPath leaves a bare name, which is looked for on PATH, as it is.
func fullIfPath(program string) string {
	if !strings.ContainsAny(program, `/\`) {
		return program
	}
	return fullPaths([]string{program})[0]
}

// resume finds the last run, and takes from it the settings that o leaves open.
func (o *Options) resume() (*lastrun.Run, error) {
	cacheDir, err := o.cacheDir()
	if err != nil {
		return nil, err
	}
	from := "."
	if len(o.Paths) > 0 {
		from = o.Paths[0]
	}
	run, err := lastrun.Load(cacheDir, from)
	if err != nil {
		return nil, err
	}
	if len(o.Paths) == 0 {
		o.Paths = run.Paths
	}
	if len(o.SearchPath) == 0 {
		o.SearchPath = run.SearchPath
	}
	o.Tools, o.Lit.Params = overlay(run.Tools, o.Tools), overlay(run.Params, o.Lit.Params)
	o.Shell = cmp.Or(o.Shell, run.Shell)
	o.Lit.ConfigPrefix = cmp.Or(o.Lit.ConfigPrefix, run.ConfigPrefix)
	o.Lit.Launcher = cmp.Or(o.Lit.Launcher, run.Launcher)
	return run, nil
}

func overlay(below, above map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, below)
	maps.Copy(all, above)
	return all
}
