package compare

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/litrun/litrun/internal/listing"
)

// A body is a function without what may differ between two outputs that are the same.
type body struct {
	name         string
	lines        []string // each with its line end
	instructions int
}

func (b *body) add(line string, isInstruction bool) {
	b.lines = append(b.lines, line+"\n")
	if isInstruction {
		b.instructions++
	}
}

// bodies cuts up MIR or assembly.
func bodies(output string) (all []body) {
	for _, f := range listing.MIR(output) {
		all = append(all, mirBody(f))
	}
	if all != nil {
		return all
	}
	for _, f := range listing.Assembly(output, listing.Bounds{End: ".Lfunc_end"}) {
		all = append(all, assemblyBody(f))
	}
	return all
}

// incidental matches a virtual register's number, and the host address under which unnamed metadata is printed.
var incidental = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%\d+\b|<0x[0-9a-f]+>`) })

// mirBody numbers virtual registers in the order of their first mention.
func mirBody(f *listing.Function) body {
	b, names := body{name: f.Name}, map[string]string{}
	for _, line := range f.Body {
		line = incidental().ReplaceAllStringFunc(strings.TrimSpace(line), func(match string) string {
			if match[0] != '%' {
				return "<address>"
			}
			if names[match] == "" {
				names[match] = "%" + strconv.Itoa(len(names))
			}
			return names[match]
		})
		if first, _, _ := strings.Cut(line, " "); line != "" {
			b.add(line, !strings.HasPrefix(first, "bb.") && first != "successors:" && first != "liveins:" &&
				first != ";" && first != "}")
		}
	}
	return b
}

// comment matches a comment of any target; "#1" is an immediate.
var comment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(;|//|(^|\s)[#@]+(\s|$)).*`) })

// assemblyBody keeps the instructions and the labels of blocks.
func assemblyBody(f *listing.Function) body {
	b, inHeader := body{name: f.Name}, false
	for _, line := range f.Body {
		line = strings.Join(strings.Fields(comment().ReplaceAllString(line, "")), " ")
		switch {
		case strings.HasSuffix(line, "amd_kernel_code_t"): // its fields do not look like directives
			inHeader = !inHeader
		case line != "" && !inHeader && (line[0] != '.' || strings.HasPrefix(line, ".LBB")):
			b.add(line, !strings.HasSuffix(line, ":"))
		}
	}
	return b
}
