package emulate

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/mir"
)

// Each of piglit's OpenCL tests opens with a comment of sections. The first holds defaults, and each other one a launch
// with its arguments and the results that GPUs give.

// piglitCase is a launch.
type piglitCase struct {
	settings  map[string]string
	arguments []piglitArgument
}

type piglitArgument struct {
	index            int
	isResult, buffer bool
	// element is a scalar type, and values has one for each in memory; nil stands for padding.
	element   string
	values    []*string
	null      bool
	tolerance float64
	inUlps    bool
}

var (
	piglitHeader = regexp.MustCompile(`(?s)/\*!(.*?)!\*/`)
	piglitType   = regexp.MustCompile(`^([a-z]+)(\d*)(?:\[(\d+)\])?$`)
	piglitWidths = map[string]int{
		"char": 8, "uchar": 8, "short": 16, "ushort": 16, "half": 16, "int": 32, "uint": 32, "float": 32,
		"long": 64, "ulong": 64, "double": 64,
	}
)

// readPiglit gives the launches of a source, without those that have images.
func readPiglit(text string) (cases []piglitCase) {
	header := piglitHeader.FindStringSubmatch(text)
	if header == nil {
		return nil
	}
	body := regexp.MustCompile(`#.*`).ReplaceAllString(header[1], "")
	sections := strings.Split(regexp.MustCompile(`\\[ \t]*\n`).ReplaceAllString(body, " "), "[test]")
	for _, section := range sections[1:] {
		c, usable := piglitCase{settings: map[string]string{}}, true
		for line := range strings.Lines(sections[0] + "\n" + section) {
			key, value, _ := strings.Cut(line, ":")
			key = strings.TrimSpace(key)
			c.settings[key] = strings.TrimSpace(value)
			if key == "arg_in" || key == "arg_out" {
				a, ok := readPiglitArgument(strings.Fields(value))
				a.isResult, usable = key == "arg_out", usable && ok
				c.arguments = append(c.arguments, a)
			}
		}
		if usable && c.settings["expect_test_fail"] != "true" {
			cases = append(cases, c)
		}
	}
	return cases
}

func readPiglitArgument(words []string) (a piglitArgument, ok bool) {
	a.index, _ = strconv.Atoi(words[0])
	a.buffer = words[1] == "buffer"
	if a.buffer {
		words = words[1:]
	}
	g := piglitType.FindStringSubmatch(words[1])
	if g == nil || piglitWidths[g[1]] == 0 {
		return a, false
	}
	a.element, words = g[1], words[2:]
	if i := slices.Index(words, "tolerance"); i >= 0 {
		a.tolerance, _ = strconv.ParseFloat(words[i+1], 64)
		a.inUlps, words = words[len(words)-1] == "ulp", words[:i]
	}
	a.null = strings.EqualFold(words[0], "null")
	if words[0] == "repeat" {
		words = words[1:]
	}
	lanes, _ := strconv.Atoi(cmp.Or(g[2], "1"))
	count, _ := strconv.Atoi(cmp.Or(g[3], "1"))
	for i := range count * lanes {
		a.values = append(a.values, &words[i%len(words)])
		if lanes == 3 && i%3 == 2 {
			a.values = append(a.values, nil)
		}
	}
	return a, true
}

func (a *piglitArgument) width() int { return piglitWidths[a.element] }

func (a *piglitArgument) isFloat() bool {
	return a.element == "half" || a.element == "float" || a.element == "double"
}

func (a *piglitArgument) encode(text string) uint64 {
	if !a.isFloat() {
		v, _ := parseInt(strings.TrimPrefix(text, "+"))
		return interp.Word(a.width(), uint64(v)).Uint()
	}
	if strings.Contains(text, "0x") && !strings.ContainsAny(text, "pP") {
		text += "p0"
	}
	if strings.EqualFold(text, "-nan") {
		return a.encode("nan") | interp.LayoutOf(mir.FloatOf(a.width())).Sign
	}
	v, _ := strconv.ParseFloat(text, 64)
	return interp.Round(mir.FloatOf(a.width()), v)
}

// accepts reports whether a result is the stated one, within the tolerance.
func (a *piglitArgument) accepts(text string, got uint64) bool {
	want := a.encode(text)
	if !a.isFloat() {
		return float64(max(want, got)-min(want, got)) <= a.tolerance
	}
	format := mir.FloatOf(a.width())
	x, y := format.Decode(want), format.Decode(got)
	switch {
	case x == y || x != x && y != y:
		return true
	case x != x || y != y:
		return false
	case a.inUlps:
		sign := interp.LayoutOf(format).Sign
		if (want^got)&sign != 0 {
			return float64(want&^sign+got&^sign) <= a.tolerance
		}
		return float64(max(want, got)-min(want, got)) <= a.tolerance
	}
	return math.Abs(x-y) <= a.tolerance
}

// sizes reads a setting with a number for each axis; what is missing or zero becomes otherwise.
func (c *piglitCase) sizes(key string, otherwise int) (sizes [3]int) {
	words := append(strings.Fields(c.settings[key]), "", "", "")
	for axis := range sizes {
		n, _ := strconv.Atoi(words[axis])
		if axis >= c.dimensions() {
			n = 0
		}
		sizes[axis] = cmp.Or(n, otherwise)
	}
	return sizes
}

func (c *piglitCase) dimensions() int {
	n, _ := strconv.Atoi(c.settings["dimensions"])
	return max(n, 1)
}
