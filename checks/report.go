package checks

import (
	"bufio"
	"context"
	"fmt"
	"io"

	"github.com/litrun/litrun/checks/internal/dump"
	"github.com/litrun/litrun/checks/internal/match"
	"github.com/litrun/litrun/checks/internal/source"
	"github.com/litrun/litrun/internal/textfile"
)

// A Dump selects the input lines that a report shows with their annotations. Each shows more than the one before.
type Dump int

// The values of --dump-input-filter, and NoDump for --dump-input=never.
const (
	NoDump Dump = iota
	DumpErrors
	DumpAnnotation
	DumpAnnotationFull
	DumpAll
)

// ReportOptions are the flags of FileCheck that bear only on what it prints. The zero value prints the errors alone.
type ReportOptions struct {
	Verbose     int // 1 for -v, 2 for -vv; what they add goes into the dump if there is one
	Color       bool
	Dump        Dump
	DumpOnPass  bool // dump even if the input satisfies the checks
	DumpContext int  // lines before and after those that Dump selects
}

// Report prints FileCheck's diagnostics for r. The error is that of ctx or of w.
func (r *Result) Report(ctx context.Context, w io.Writer, opts ReportOptions) error {
	warnings := r.file.file.Warnings
	dumps := opts.Dump != NoDump && (!r.ok || opts.DumpOnPass)
	traces := opts.Verbose > 0 && (dumps || opts.Dump == NoDump)
	if r.ok && !dumps && !traces && warnings == nil {
		return nil
	}
	out := bufio.NewWriter(w)
	report := dump.Report{Printer: source.Printer{W: out, Color: opts.Color}, Input: r.input, Events: r.faults}
	if traces {
		var err error
		if _, report.Events, err = match.Run(ctx, r.file.file, r.input.Text, opts.Verbose); err != nil {
			return err
		}
	}
	printWarnings(report.Printer, warnings)
	report.Messages(opts.Dump == NoDump)
	if !r.ok && textfile.IsUTF16(r.input.Text) {
		fmt.Fprintf(out, "note: %s looks like UTF-16; patterns match bytes\n", r.input.Name)
	}
	if dumps {
		fmt.Fprintf(out, "\nInput file: %s\nCheck file: %s\n\n-dump-input=help explains the following input dump.\n\n",
			r.input.Name, r.file.name)
		report.Dump(dump.Filter(opts.Dump-DumpErrors), opts.DumpContext, opts.Verbose > 0)
	}
	return out.Flush()
}
