package engine

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/litrun/litrun/internal/filecheck"
	"github.com/litrun/litrun/runner/internal/shell"
)

// A Checker is a FileCheck command of a plan, as it looks before anything runs.
type Checker struct {
	*filecheck.Command
	Line    Line
	Args    []string
	Negated bool
	// Producer is the pipeline whose output it reads, directly or through a file; nil if there is none.
	Producer shell.Pipeline
	// Stderr is set if that output includes standard error.
	Stderr bool
}

// Checkers returns the FileCheck commands of p whose flags are sound, in order.
func (p *Plan) Checkers() (checkers []Checker) {
	var earlier []shell.Pipeline
	for _, line := range p.Lines {
		for _, item := range line.List {
			for i, command := range item.Pipeline {
				name, args := p.Program(command)
				if name != FileCheck && filepath.Base(name) != FileCheck {
					continue
				}
				parsed, err := filecheck.Parse(args, p.Dir, p.Test.Config.Env)
				if err != nil {
					continue
				}
				c := Checker{
					Command: parsed, Line: line, Args: args, Negated: IsNegated(command), Producer: item.Pipeline[:i],
				}
				if file := inputFile(parsed, command); file != "" {
					c.Producer, c.Stderr = writerOf(file, earlier)
				}
				c.Stderr = c.Stderr || slices.ContainsFunc(c.Producer, mergesStderr)
				checkers = append(checkers, c)
			}
			earlier = append(earlier, item.Pipeline)
		}
	}
	return checkers
}

// ChecksTest reports whether c takes its checks from the test itself.
func (p *Plan) ChecksTest(c Checker) bool {
	return filepath.Clean(c.CheckFile) == p.Test.File() || filepath.Join(p.Dir, c.CheckFile) == p.Test.File()
}

// IsNegated reports whether c stands after `not`.
func IsNegated(c shell.Command) bool {
	return slices.ContainsFunc(c.Words[:c.ProgramIndex()], func(w shell.Word) bool {
		return filepath.Base(w.Text) == "not"
	})
}

func inputFile(parsed *filecheck.Command, c shell.Command) string {
	if parsed.InputFile != "-" {
		return parsed.InputFile
	}
	if i := slices.IndexFunc(c.Redirects, func(r shell.Redirect) bool { return r.Operator == "<" }); i >= 0 {
		return c.Redirects[i].Target.Text
	}
	return ""
}

func mergesStderr(c shell.Command) bool {
	return slices.ContainsFunc(c.Redirects, func(r shell.Redirect) bool { return r.Operator == "2>&" })
}

// writerOf returns the last of the pipelines that writes file, up to the command that does.
func writerOf(file string, pipelines []shell.Pipeline) (writer shell.Pipeline, stderr bool) {
	for _, pipeline := range slices.Backward(pipelines) {
		for i, c := range slices.Backward(pipeline) {
			for _, r := range c.Redirects {
				if r.Target.Text == file && r.WritesFile() {
					return pipeline[:i+1], strings.ContainsAny(r.Operator, "2&")
				}
			}
			args := c.Args()
			j := slices.Index(args, file)
			if j > 0 && (args[j-1] == "-o" || args[0] == "tee") || slices.Contains(args, "-o="+file) {
				return pipeline[:i+1], false
			}
		}
	}
	return nil, false
}
