// Package assembly finds the lines of llc's output that a test checks, on any target, and turns them into patterns.
package assembly

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/litrun/litrun/checks/internal/checkline"
	"github.com/litrun/litrun/internal/listing"
)

// A Function is the lines from a label to the end of its function. Lines[Start:End] are those to check.
type Function struct {
	Name       string // as in the IR
	Label      string // the text by which a check finds it
	Lines      []string
	Start, End int
}

// The comments around a function, unless llc is told to print none.
const (
	beginComment = "-- Begin function "
	endComment   = "-- End function"
)

// Functions cuts up an output, in order.
func (t *Target) Functions(output string) (all []Function) {
	switch {
	case strings.Contains(output, selectedDAG):
		return cutDAGs(listing.Lines(output))
	case t.cut != nil:
		return t.cut(listing.Lines(output))
	case strings.Contains(output, beginComment):
		all = cutAtComments(listing.Lines(output))
	default:
		for _, f := range listing.Assembly(output, listing.Bounds{}) {
			all = append(all, Function{Name: f.Name, Label: f.Name + ":", Lines: f.Body})
		}
	}
	for i := range all {
		t.trim(&all[i])
	}
	return all
}

// until returns the lines before the first that holds text.
func until(lines []string, text string) []string {
	if i := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, text) }); i >= 0 {
		return lines[:i]
	}
	return lines
}

func cutAtComments(lines []string) (all []Function) {
	for i, text := range lines {
		_, name, begins := strings.Cut(text, beginComment)
		if !begins {
			continue
		}
		// ARM64EC marks its functions with a leading #.
		name = strings.TrimPrefix(strings.TrimSpace(name), "#")
		own := until(lines[i:], endComment)
		f := Function{Name: name, Label: commentLabel(name), Lines: own[min(1, len(own)):]}
		for j, line := range own {
			if label := labelOf(line, name); label != "" {
				f.Label, f.Lines = label, own[j+1:]
				break
			}
		}
		all = append(all, f)
	}
	return all
}

// commentLabel finds a function that has no label by its name, as in SPIR-V.
func commentLabel(name string) string { return beginComment + name + checkline.Regex("$") }

// labelOf returns the text to look for if line is the label of a function, which its object format may decorate.
func labelOf(line, name string) string {
	for _, decoration := range []string{"", "_", ".", ".L", "L_", "l_", "L", ".L..", "L#", "$", "@", "#"} {
		rest, named := strings.CutPrefix(strings.TrimPrefix(line, `"`), decoration+name)
		suffix, _, isLabel := strings.Cut(rest, ":")
		if named && isLabel && (suffix == "" || suffix[0] == '"' || suffix[0] == '@') {
			return name + suffix + ":"
		}
	}
	return ""
}

var blockComment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^#+ %bb\.[0-9]+:`) })

// trim sets the bounds of the lines to check.
func (t *Target) trim(f *Function) {
	begins := func(i int, list ...string) bool {
		text := strings.TrimSpace(f.Lines[i])
		return slices.ContainsFunc(list, func(start string) bool {
			return strings.HasPrefix(text, strings.Replace(start, "NAME", f.Name, 1))
		})
	}
	for f.Start < len(f.Lines) && begins(f.Start, t.preamble...) {
		f.Start++
	}
	if t.fromBlock {
		first := slices.IndexFunc(f.Lines, func(text string) bool { return strings.Contains(text, "#") })
		if first >= 0 && blockComment().MatchString(f.Lines[first]) {
			f.Start = first
		}
	}
	for f.End = f.Start; f.End < len(f.Lines) && !begins(f.End, t.end...); {
		if f.End+1 < len(f.Lines) && begins(f.End+1, ".size\t") && strings.HasSuffix(f.Lines[f.End], ":") {
			break
		}
		f.End++
	}
	// Mach-O has no label at the end, so there the unwind directive closes the function.
	trailer := append([]string{".cfi_endproc"}, t.trailer...)
	for f.End > f.Start && (strings.TrimSpace(f.Lines[f.End-1]) == "" || begins(f.End-1, trailer...)) {
		f.End--
	}
}

var ptxHeader = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\.(?:visible|weak|func|entry)\s+)+(?:\([^)]*\)\s*)?([^\s(]+)\(`)
})

// cutPTX takes what follows the parameters. A declaration has those on a line of their own, and so is passed over.
func cutPTX(lines []string) (all []Function) {
	for i, text := range lines {
		m := ptxHeader().FindStringSubmatch(text)
		if m == nil {
			continue
		}
		body := until(lines[i+1:], endComment)
		if !strings.Contains(text[len(m[0]):], ")") {
			body = body[min(len(until(body, ")"))+1, len(body)):]
		}
		all = append(all, Function{Name: m[1], Label: m[1] + "(", Lines: body, End: len(body)})
	}
	return all
}

const selectedDAG = "Selected selection DAG: %bb.0 '"

// cutDAGs takes the graph of each function's first block from the output of -debug-only=isel.
func cutDAGs(lines []string) (all []Function) {
	for i, text := range lines {
		if rest, ok := strings.CutPrefix(text, selectedDAG); ok {
			name, _, _ := strings.Cut(rest, ":")
			body := lines[i+1:]
			if blank := slices.Index(body, ""); blank >= 0 {
				body = body[:blank+1]
			}
			all = append(all, Function{Name: name, Label: name + ":", Lines: body, End: len(body)})
		}
	}
	return all
}
