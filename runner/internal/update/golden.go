package update

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/litrun/litrun/runner/internal/engine"
	"github.com/litrun/litrun/runner/internal/shell"
)

func usesDiff(p *engine.Plan) bool {
	for _, line := range p.Lines {
		for _, item := range line.List {
			for _, command := range item.Pipeline {
				name, args := p.Program(command)
				if filepath.Base(name) == "diff" && !engine.IsNegated(command) &&
					goldenOperand(p, &shell.Call{Args: args, Dir: p.Dir}) >= 0 {
					return true
				}
			}
		}
	}
	return false
}

// goldenOperand returns the index of the golden file in the arguments of diff, or -1. It is the one of the last two
// that lies among the sources, if the other does not. A test is never its own golden file.
func goldenOperand(p *engine.Plan, call *shell.Call) int {
	args := call.Args
	n := len(args)
	if n < 2 || slices.ContainsFunc(args[:n-2], func(arg string) bool {
		return arg == "-r" || arg == "-ur" || arg == "-ru"
	}) {
		return -1
	}
	within := func(folder, path string) bool { return strings.HasPrefix(path, folder+string(filepath.Separator)) }
	isSource := func(arg string) bool {
		path := call.Path(arg)
		// A name without a folder is in the folder where commands run, which for lit may also hold the sources.
		return filepath.IsAbs(arg) && within(p.Test.Config.Suite.SourceRoot, path) &&
			!within(filepath.Dir(p.TempBase), path)
	}
	i := n - 2
	if isSource(args[n-1]) {
		i++
	}
	if isSource(args[n-2]) == isSource(args[n-1]) || call.Path(args[i]) == p.Test.File() {
		return -1
	}
	return i
}

// diff runs the shell's diff, and where that finds a golden file out of date notes its new text.
func (r *recording) diff(ctx context.Context, call *shell.Call) int {
	i := goldenOperand(r.plan, call)
	args := slices.Clone(call.Args)
	if j := slices.Index(args, "-"); j >= 0 {
		// The text is needed twice.
		args[j] = r.plan.TempBase + ".tmp.stdin"
		data, err := io.ReadAll(call.Stdin)
		if err = errors.Join(err, os.WriteFile(args[j], data, 0o666)); err != nil {
			fmt.Fprintln(call.Stderr, err)
			return 2
		}
	}
	command := shell.Command{Words: []shell.Word{{Text: "diff"}}}
	for _, arg := range args {
		command.Words = append(command.Words, shell.Word{Text: arg})
	}
	builtin := shell.State{Dir: call.Dir, Env: call.Env}
	report, outcome := builtin.Capture(ctx, shell.Pipeline{command})
	if i < 0 || call.Negated {
		_, _ = call.Stdout.Write(report)
		fmt.Fprint(call.Stderr, outcome.Stages[0].Stderr)
		return outcome.Status
	}
	if err := r.noteGolden(args[i], args[2*len(args)-3-i], outcome.Status == 0, call); err != nil {
		fmt.Fprintln(call.Stderr, err)
		return 2
	}
	return 0
}

func (r *recording) noteGolden(golden, actual string, same bool, call *shell.Call) error {
	e := Edit{Path: call.Path(golden)}
	var err error
	e.Old, err = call.Read(golden)
	if e.Creates = errors.Is(err, fs.ErrNotExist); err != nil && !e.Creates {
		return err
	}
	e.New = e.Old
	if !same {
		if e.New, err = call.Read(actual); err != nil {
			return err
		}
		if err := r.mayRewrite(e); err != nil {
			return err
		}
		if strings.Contains(e.Old, "\r\n") && !strings.Contains(e.New, "\r") &&
			slices.Contains(call.Args, "--strip-trailing-cr") {
			e.New = strings.ReplaceAll(e.New, "\n", "\r\n")
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if before, ok := r.goldens[e.Path]; ok && before.New != e.New {
		return fmt.Errorf("conflict: %s is compared with different outputs", filepath.Base(e.Path))
	}
	r.goldens[e.Path], r.uncertain = e, true
	return nil
}

// mayRewrite gives an error if a golden file's new text would prove nothing, or would be the end of an input.
func (r *recording) mayRewrite(e Edit) error {
	name := filepath.Base(e.Path)
	if strings.TrimSpace(e.New) == "" {
		return fmt.Errorf("the output is empty, so it is not written to %s", name)
	}
	for _, line := range r.plan.Lines {
		for _, item := range line.List {
			reads := func(c shell.Command) bool {
				program, _ := r.plan.Program(c)
				return toolOf(program) != "diff" && names(r.plan, c, e.Path)
			}
			if slices.ContainsFunc(item.Pipeline, reads) {
				return fmt.Errorf("%s is not rewritten, as RUN line %d uses it for more than the comparison",
					name, line.Line)
			}
		}
	}
	return nil
}

// names reports whether a command has a file among its arguments or redirections, alone, after a flag or in a glob.
func names(p *engine.Plan, c shell.Command, path string) bool {
	words := c.Args()
	for _, redirect := range c.Redirects {
		words = append(words, redirect.Target.Text)
	}
	file, err := os.Stat(path)
	return slices.ContainsFunc(words, func(word string) bool {
		if strings.HasSuffix(word, path) {
			return true
		}
		word = (&shell.Call{Dir: p.Dir}).Path(word[strings.IndexByte(word, '=')+1:])
		matches, _ := filepath.Glob(word) // what is no pattern names nothing
		return err == nil && slices.ContainsFunc(matches, func(match string) bool {
			other, err := os.Stat(match)
			return err == nil && os.SameFile(file, other)
		})
	})
}
