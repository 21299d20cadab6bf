package generate

import (
	"context"
	"slices"
	"strings"

	"github.com/litrun/litrun/checks/internal/checkline"
	"github.com/litrun/litrun/internal/listing"
)

// plainGenerator checks any output, line by line. Its NOTE line stands with the checks and not at the top, so that
// line numbers in the output stay as they are.
type plainGenerator struct{ *updater }

const wholeOutput = "the output"

func (g *plainGenerator) functions(_ context.Context, r *Run) ([]*function, error) {
	lines := g.options.filter(listing.Lines(r.Output))
	for len(lines) > 0 && strings.TrimSpace(lines[0]) == "" {
		lines = lines[1:]
	}
	if len(lines) == 0 {
		return nil, nil
	}
	f := &function{name: wholeOutput}
	exact := r.Options.StrictWhitespace && r.Options.MatchFullLines
	for _, text := range lines {
		switch {
		case text == "":
		case exact:
			text = g.pattern(r, text)
		case strings.Trim(text, " \t") == "":
			text = " {{^[[:blank:]]+$}}"
		default:
			text = " " + g.pattern(r, strings.TrimRight(text, " \t"))
		}
		f.body = append(f.body, text)
	}
	return []*function{f}, nil
}

// pattern leaves out the folders of files on the command line, which differ from one checkout to the next.
func (g *plainGenerator) pattern(r *Run, text string) string {
	// A tool that splits its input at this marker would do so in a check, too.
	text = strings.ReplaceAll(checkline.Quote(text), splitMarker, "// {{-}}----")
	for _, arg := range r.Command[min(1, len(r.Command)):] {
		if slash := strings.LastIndexByte(arg, '/'); slash > 0 && arg[0] == '/' && !strings.HasPrefix(arg, "/dev/") {
			text = strings.ReplaceAll(text, arg, "{{.*}}"+arg[slash+1:])
		}
	}
	return text
}

func (g *plainGenerator) write(context.Context) error {
	// The checks are comments of the same kind as the RUN lines.
	lead, trail := g.comment+" ", ""
	if line := g.sources[0].Line; 0 < line && line <= len(g.all) {
		if before, _, ok := strings.Cut(g.all[line-1].text, "RUN:"); ok && isCommentStart(before) {
			lead = before
		}
	}
	if g.comment = strings.TrimSpace(lead); g.comment == "/*" {
		lead, trail = "", "*/"
	}
	at := g.noteAt
	if !g.generated {
		// After the first separator of split-file, the lines belong to other files.
		at = slices.IndexFunc(g.lines, func(l line) bool {
			return g.owns(l) || strings.HasPrefix(strings.TrimLeft(l.text, ";#/"), "--- ")
		})
	}
	if at < 0 {
		at = len(g.lines)
	}
	g.copyAll(g.lines[:at])
	if trail != "" && !g.generated {
		g.emit("/*")
	}
	g.emit(lead + g.options.note())
	for _, b := range g.blocks(wholeOutput) {
		for i, text := range b.body {
			switch {
			case i == 0 || g.options.sparse():
				g.emit(lead + b.prefix + ":" + text)
			case text == "":
				g.emit(lead + b.prefix + "-EMPTY:")
			default:
				g.emit(lead + b.prefix + "-NEXT:" + text)
			}
		}
	}
	if trail != "" && !g.generated {
		g.emit(trail)
	}
	g.copyAll(g.lines[at:])
	return nil
}

func (g *plainGenerator) copyAll(lines []line) {
	for _, l := range lines {
		g.copy(l)
	}
}
