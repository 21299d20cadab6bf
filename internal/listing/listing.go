// Package listing cuts what a compiler prints into functions.
package listing

import (
	"slices"
	"strings"
)

// A Function is the lines that belong to one function, as they were printed.
type Function struct {
	Name       string
	FixedStack []string // in MIR
	Body       []string
}

// Lines splits an output into lines, without their ends.
func Lines(text string) []string {
	return strings.Split(strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), "\n")
}

// MIR returns the machine functions that have a body.
func MIR(text string) (all []*Function) {
	var f *Function
	var section *[]string
	for _, line := range Lines(text) {
		key, value, _ := strings.Cut(line, ":")
		switch {
		case line == "...":
			if f != nil && len(f.Body) > 0 {
				all = append(all, f)
			}
			f, section = nil, nil
		case line == "" || line[0] == ' ':
			if section != nil {
				*section = append(*section, line)
			}
		case key == "name":
			f, section = &Function{Name: MIRName(value)}, nil
		case f != nil && key == "body":
			section = &f.Body
		case f != nil && key == "fixedStack":
			section = &f.FixedStack
		default:
			section = nil
		}
	}
	for _, f := range all {
		for len(f.Body) > 1 && f.Body[len(f.Body)-1] == "" {
			f.Body = f.Body[:len(f.Body)-1]
		}
	}
	return all
}

// MIRName returns the function that the value of a "name:" field stands for.
func MIRName(value string) string {
	if value = strings.TrimSpace(value); strings.HasPrefix(value, "'") || strings.HasPrefix(value, `"`) {
		return strings.Trim(value, `'"`)
	}
	value, _, _ = strings.Cut(value, " ")
	return value
}

// Bounds say where a function's body lies in a target's assembly. On every target it ends at its .size or its
// "End function" comment. The lists hold beginnings of lines, parted by "|", in which NAME stands for the function.
type Bounds struct {
	Preamble string // lines after the label that are not part of it
	End      string // other lines that end it
}

// Assembly returns the functions of an assembly file.
func Assembly(text string, bounds Bounds) (all []*Function) {
	announced := map[string]bool{}
	for lines := Lines(text); len(lines) > 0; lines = lines[1:] {
		if name := announcedFunction(lines[0]); name != "" {
			announced[name] = true
		}
		label, _, isLabel := strings.Cut(lines[0], ":")
		if label = strings.Trim(label, `"`); !announced[label] {
			label = strings.TrimPrefix(strings.TrimPrefix(label, "_"), ".L")
		}
		if isLabel && (announced[label] || announced[".L"+label]) {
			all = append(all, &Function{Name: label, Body: bounds.body(label, lines[1:])})
		}
	}
	return all
}

// announcedFunction returns the function that a line declares ahead of its label, or "".
func announcedFunction(text string) string {
	if _, name, ok := strings.Cut(text, "-- Begin function "); ok {
		return strings.TrimSpace(name)
	}
	if rest, ok := strings.CutPrefix(strings.TrimSpace(text), ".type"); ok && strings.HasSuffix(rest, "function") {
		if name, _, _ := strings.Cut(rest, ","); !strings.HasSuffix(name, "$local") {
			return strings.Trim(name, " \t\"")
		}
	}
	return ""
}

// body picks a function's body from the lines after its label.
func (b Bounds) body(name string, lines []string) []string {
	hasPrefix := func(text, list string) bool {
		text = strings.TrimSpace(text)
		return slices.ContainsFunc(strings.Split(list, "|"), func(p string) bool {
			return p != "" && strings.HasPrefix(text, strings.Replace(p, "NAME", name, 1))
		})
	}
	for len(lines) > 0 && hasPrefix(lines[0], b.Preamble) {
		lines = lines[1:]
	}
	for i, text := range lines {
		if strings.Contains(text, "-- End function") || hasPrefix(text, b.End) {
			lines = lines[:i]
			break
		}
		if hasPrefix(text, ".size\tNAME,") { // the label before it marks the end
			lines = lines[:max(0, i-1)]
			break
		}
	}
	// Mach-O has no label at the end, so there the unwind directive closes the function.
	for n := len(lines); n > 0 && (strings.TrimSpace(lines[n-1]) == "" || hasPrefix(lines[n-1], ".cfi_endproc")); n-- {
		lines = lines[:n-1]
	}
	return lines
}
