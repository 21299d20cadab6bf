package runner

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/litrun/litrun/runner/internal/engine"
	"github.com/litrun/litrun/runner/internal/report"
	"github.com/litrun/litrun/runner/internal/state"
)

// Reports names the files that a run writes. An empty name writes none.
type Reports struct {
	JSON  string // lit's format, with more fields
	JUnit string
	Trace string // Chrome's trace format
	HTML  string // one page that needs no other file

	// GitHub prints annotations for GitHub Actions, and appends a summary to the file in GITHUB_STEP_SUMMARY.
	GitHub bool

	// Baseline is the JSON report of an earlier run, by which failures are sorted into new ones and old ones.
	Baseline string

	FailuresOnly bool
	UniqueNames  bool // add a random part to each name
}

type reportFile struct {
	path  string
	write func(*report.Report, io.Writer) error
}

func (r Reports) files() []reportFile {
	return slices.DeleteFunc([]reportFile{
		{r.JSON, (*report.Report).WriteJSON},
		{r.JUnit, (*report.Report).WriteJUnit},
		{r.Trace, (*report.Report).WriteTrace},
		{r.HTML, (*report.Report).WriteHTML},
	}, func(f reportFile) bool { return f.path == "" })
}

// check makes the reports' folders, so that a bad path is found before the run and not after it.
func (r Reports) check() error {
	for _, f := range r.files() {
		if info, err := os.Stat(f.path); err == nil && info.IsDir() {
			return fmt.Errorf("the report %s is a folder", f.path)
		}
		if err := os.MkdirAll(filepath.Dir(f.path), 0o777); err != nil {
			return err
		}
	}
	return nil
}

func (r Reports) readBaseline() (*report.Baseline, error) {
	if r.Baseline == "" {
		return nil, nil
	}
	baseline, err := report.ReadBaseline(r.Baseline)
	if err != nil {
		return nil, fmt.Errorf("the baseline: %w", err)
	}
	return baseline, nil
}

// needsOutput reports whether any report shows the output of such a result.
func (r Reports) needsOutput(code engine.Code, attempts int) bool {
	return r.JSON != "" || (r.JUnit != "" || r.HTML != "" || r.GitHub) && (code != engine.Pass || attempts > 1)
}

func (r Reports) write(all *report.Report, stdout io.Writer) (err error) {
	if r.GitHub {
		err = errors.Join(all.WriteAnnotations(stdout), appendStepSummary(all))
	}
	if len(r.files()) == 0 {
		return err
	}
	kept := *all
	kept.Tests = slices.DeleteFunc(slices.Clone(all.Tests), func(t report.Record) bool {
		return all.Shard != nil && t.Code == engine.Excluded && t.Start == 0 || r.FailuresOnly && !t.Code.IsFailure()
	})
	for _, f := range r.files() {
		if writeErr := r.writeFile(f, &kept); writeErr != nil {
			err = errors.Join(err, fmt.Errorf("writing %s: %w", f.path, writeErr))
		}
	}
	return err
}

func (r Reports) writeFile(f reportFile, all *report.Report) (err error) {
	var file *os.File
	switch info, statErr := os.Lstat(f.path); {
	case r.UniqueNames:
		extension := filepath.Ext(f.path)
		file, err = os.CreateTemp(filepath.Dir(f.path),
			strings.TrimSuffix(filepath.Base(f.path), extension)+".*"+extension)
	case statErr == nil && !info.Mode().IsRegular(): // /dev/stdout or a link must not be replaced
		file, err = os.Create(f.path)
	default:
		return state.WriteFile(f.path, func(w io.Writer) error { return f.write(all, w) })
	}
	if err != nil {
		return err
	}
	return errors.Join(f.write(all, file), file.Close())
}

func appendStepSummary(all *report.Report) error {
	path := os.Getenv("GITHUB_STEP_SUMMARY")
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(all.WriteStepSummary(file), file.Close())
}
