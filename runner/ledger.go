package runner

import (
	"errors"

	"github.com/litrun/litrun/runner/internal/engine"
	"github.com/litrun/litrun/runner/internal/report"
)

// maxSummaryOutput bounds the output of failures that a Summary holds.
const maxSummaryOutput = 16 << 20

// A ledger has a record for each discovered test, so that none is lost: EXCLUDED or SKIPPED until it has a result.
// Close it once the reports are written.
type ledger struct {
	report.Spool
	reports  Reports
	baseline *report.Baseline
	all      []report.Record // by the tests' Index
	latest   report.Entry
	printed  int // the bytes of output kept so far
}

// newLedger also finds what is wrong with the reports or the baseline, before the run and not after it.
func newLedger(reports Reports, discovered, toRun []*engine.Test) (*ledger, error) {
	baseline, err := reports.readBaseline()
	if err = errors.Join(err, reports.check()); err != nil {
		return nil, err
	}
	l := &ledger{reports: reports, baseline: baseline, all: make([]report.Record, len(discovered))}
	for _, t := range discovered {
		l.all[t.Index] = report.NewRecord(&engine.Result{Test: t, Code: engine.Excluded})
	}
	for _, t := range toRun {
		l.all[t.Index].Code = engine.Skipped
	}
	return l, nil
}

// set records a result, and returns its entry for the console, which is good until the next call.
func (l *ledger) set(r *engine.Result) *report.Entry {
	e := &l.latest
	e.Reset(r)
	l.baseline.Judge(e)
	if l.reports.needsOutput(r.Code, len(r.Attempts)) || r.Code.IsFailure() && l.printed < maxSummaryOutput {
		e.Transcribe()
		l.printed += len(e.Output)
	} else {
		e.Details = report.Details{}
	}
	l.all[r.Test.Index] = l.Keep(e)
	return e
}
