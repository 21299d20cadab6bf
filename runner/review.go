package runner

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/litrun/litrun/runner/internal/causes"
	"github.com/litrun/litrun/runner/internal/compiles"
	"github.com/litrun/litrun/runner/internal/engine"
	"github.com/litrun/litrun/runner/internal/report"
	"github.com/litrun/litrun/runner/internal/verify"
)

// ReviewOptions are the settings of Review. The paths, tools, shell and lit options that they leave open are those of
// the last run.
type ReviewOptions struct {
	UpdateOptions

	Stdin io.Reader // the answers, one on each line; its end quits
}

// Review shows each cause of the last run with an example, and asks what to do with it. A file is updated, as by
// Accept, as soon as all its causes are accepted, so that nothing is lost by quitting.
func Review(ctx context.Context, opts ReviewOptions) (UpdateSummary, error) {
	if opts.Stdin == nil {
		return UpdateSummary{}, errors.New("a review needs Stdin")
	}
	d, err := openDecisions(ctx, opts.UpdateOptions)
	if err != nil {
		return UpdateSummary{}, err
	}
	defer d.Close()
	if len(d.files) == 0 {
		_, err := fmt.Fprintln(d.opts.Stdout, "Nothing to review: none of these tests failed in the last run.")
		return UpdateSummary{}, err
	}
	r := &reviewer{decisions: d, out: d.opts.Stdout, answers: bufio.NewReader(opts.Stdin)}
	for i := range d.causes {
		if files := d.filesOf(&d.causes[i]); files != nil && !r.quit && ctx.Err() == nil {
			r.review(ctx, i, files)
		}
	}
	fmt.Fprintln(r.out)
	d.finish()
	return d.tally.UpdateSummary, context.Cause(ctx)
}

type reviewer struct {
	*decisions
	out     io.Writer
	answers *bufio.Reader
	quit    bool
}

// An answer is a word that the user may type, or its first letter.
type answer string

const (
	accept     answer = "accept"
	skip       answer = "skip"
	next       answer = "next example"
	testByTest answer = "test by test"
	done       answer = "done with this cause"
	quit       answer = "quit"
)

func (r *reviewer) review(ctx context.Context, index int, files []*failedFile) {
	c := &r.causes[index]
	fmt.Fprintf(r.out, "\n%s\nCause %d of %d: %s  %s\n%s\n",
		strings.Repeat("=", 60), index+1, len(r.causes), c.ID, report.Title(c), report.Facts(c))
	choices := []answer{accept, skip, next, testByTest, quit}
	if !c.Kind.IsChange() {
		fmt.Fprintln(r.out, "No update can mend this.")
		choices = []answer{skip, next, quit}
	}
	for i := 0; ; i = (i + 1) % len(files) {
		r.show(ctx, c, files, i)
		switch r.ask(ctx, "This cause", choices) {
		case next:
			continue
		case accept:
			r.accept(c, files)
			r.write(ctx)
		case testByTest:
			r.eachTest(ctx, c, files)
		}
		return
	}
}

func (r *reviewer) eachTest(ctx context.Context, c *causes.Cause, files []*failedFile) {
	for i := range files {
		r.show(ctx, c, files, i)
		switch r.ask(ctx, "This test", []answer{accept, skip, done, quit}) {
		case accept:
			r.accept(c, files[i:i+1])
			r.write(ctx)
		case done, quit:
			return
		}
	}
}

func (r *reviewer) write(ctx context.Context) {
	r.updateAccepted(ctx)
	if n := r.waiting(); n > 0 {
		fmt.Fprintf(r.out, "waiting for other causes: %s\n", report.Count(n, "file"))
	}
}

// show runs one of the files again, and prints what it shows of the cause.
func (r *reviewer) show(ctx context.Context, c *causes.Cause, files []*failedFile, i int) {
	const mostHunks = 2
	f := files[i]
	fmt.Fprintf(r.out, "\nExample %d of %d: %s\n", i+1, len(files), report.OneLine(shortPath(f.Path())))
	for _, e := range r.inspect(ctx, f.File) {
		x := e.Excerpt(c.MarkIDs(), mostHunks, r.opts.Color)
		if x.Text == "" {
			continue
		}
		fmt.Fprint(r.out, x.Text)
		if others := len(f.causes) - 1; others > 0 {
			fmt.Fprintf(r.out, "The file has %s.\n", report.Count(others, "other cause"))
		}
		if c.Kind.IsChange() && r.opts.Judge != nil && !r.opts.NoVerify {
			test := f.File[slices.IndexFunc(f.File, func(t *engine.Test) bool { return t.Name == e.Name })]
			fmt.Fprintln(r.out, "verify:", r.verdict(ctx, r.Plan(test), x))
		}
		return
	}
	if ctx.Err() == nil {
		fmt.Fprintln(r.out, "It no longer fails in this way.")
	}
}

// verdict has the judge execute what the RUN line of an excerpt compiles.
func (r *reviewer) verdict(ctx context.Context, p *engine.Plan, x report.Excerpt) string {
	commands, err := compiles.Run(ctx, r.Engine, p, nil)
	if err != nil {
		return "not checked: " + report.OneLine(err.Error())
	}
	onLine := slices.DeleteFunc(slices.Clone(commands), func(c *compiles.Command) bool { return c.Line != x.Line })
	if len(onLine) > 0 { // or else the line checks what an earlier one has compiled
		commands = onLine
	}
	var counts verify.Counts
	var shown []string
	for _, f := range r.opts.Judge.internal().Commands(ctx, commands, r.TimeLimit(p)) {
		counts.Add(f.Outcome)
		if slices.Contains(x.Functions, f.Function) || f.Outcome == verify.Differs && counts.Differs == 1 {
			shown = append(shown, "\n  "+strings.ReplaceAll(f.Describe(), "\n", "\n  "))
		}
	}
	if counts == (verify.Counts{}) {
		return "not checked: the test compiles no function for a target that can be executed"
	}
	return counts.String() + strings.Join(shown, "")
}

// ask repeats a question until it is answered with one of the choices. The end of the input or of ctx quits.
func (r *reviewer) ask(ctx context.Context, subject string, choices []answer) answer {
	labels := make([]string, len(choices))
	for i, choice := range choices {
		labels[i] = fmt.Sprintf("[%s]%s", choice[:1], choice[1:])
	}
	for !r.quit {
		fmt.Fprintf(r.out, "%s: %s? ", subject, strings.Join(labels, ", "))
		typed, ok := r.readLine(ctx)
		i := slices.IndexFunc(choices, func(a answer) bool {
			return typed != "" && strings.HasPrefix(string(a), typed)
		})
		r.quit = !ok || i >= 0 && choices[i] == quit
		if ok && i >= 0 {
			return choices[i]
		}
	}
	return quit
}

func (r *reviewer) readLine(ctx context.Context) (typed string, ok bool) {
	lines := make(chan string, 1)
	go func() {
		line, _ := r.answers.ReadString('\n') // after an error it is empty
		lines <- line
	}()
	select {
	case line := <-lines:
		return strings.ToLower(strings.TrimSpace(line)), line != "" && ctx.Err() == nil
	case <-ctx.Done():
		return "", false
	}
}
