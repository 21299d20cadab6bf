package runner

import (
	"cmp"
	"errors"
	"io"

	"github.com/litrun/litrun/runner/internal/report"
)

// MergeOptions are the settings of Merge.
type MergeOptions struct {
	Paths   []string // the JSON reports
	Reports Reports  // what to write for the whole
	Stdout  io.Writer
	Color   bool

	FullDiffs bool // the summary has all causes, and the tests that fail as in the baseline
}

// ErrIncomplete is wrapped by Merge's error if a shard is missing, or a test ran twice or not at all.
var ErrIncomplete = errors.New("the reports do not make up one whole run")

// Merge joins the JSON reports of shards, and prints the summary of the whole.
// If they do not fit together it writes no report, so that a part cannot be taken for the whole.
func Merge(opts MergeOptions) (_ Summary, err error) {
	if len(opts.Paths) == 0 {
		return Summary{}, errors.New("there are no reports to merge")
	}
	baseline, err := opts.Reports.readBaseline()
	if err != nil {
		return Summary{}, err
	}
	var spool report.Spool
	defer func() { err = errors.Join(err, spool.Close()) }()
	parts := make([]report.Part, len(opts.Paths))
	for i, path := range opts.Paths {
		r, err := spool.Read(path)
		if err != nil {
			return Summary{}, err
		}
		parts[i] = report.Part{Path: path, Report: r}
	}
	all, err := report.Merge(parts)
	if err != nil {
		return summarize(all), errors.Join(ErrIncomplete, err)
	}
	if err := opts.Reports.check(); err != nil {
		return Summary{}, err
	}
	all.Conclude(baseline)
	stdout := cmp.Or(opts.Stdout, io.Discard)
	console := report.NewConsole(stdout, report.Style{Color: opts.Color, FullDiffs: opts.FullDiffs})
	console.Summary(all)
	return summarize(all), errors.Join(console.Flush(), opts.Reports.write(all, stdout))
}
