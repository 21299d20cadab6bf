package filecheck

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A trial is one run of FileCheck.
type trial struct {
	checks, input string
	args          []string
}

// A generator invents trials over a tiny alphabet, so that about as many pass as fail.
type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) repeat(most int, piece func() string) string {
	var b strings.Builder
	for range 1 + g.IntN(most) {
		b.WriteString(piece())
	}
	return b.String()
}

func (g generator) text() string {
	return g.pick("a", "a", "a", "b", "b", "ab", "c", "A", " ", " ", "1", "2", "10", "-", "\t", "0x1f", ".")
}

func (g generator) regex(depth int) string {
	re := g.repeat(3, func() string {
		atom := g.pick("a", "a", "b", "ab", ".", ".", "[ab]", "[^a]", "[a-c]", "[0-9]", " ", "[[:alpha:]]",
			"[[:space:]]", `\.`, "[^ ]")
		switch n := g.IntN(40); {
		case n < 7 && depth > 0:
			atom = "(" + g.regex(depth-1) + ")"
		case n == 7:
			return g.pick("^", "$", "[[:<:]]", "[[:>:]]", "()")
		}
		return atom + g.pick("", "", "", "*", "*", "+", "?", "?", "{1,2}()", "{0,}()", "{2}()")
	})
	if g.IntN(5) == 0 {
		re += "|" + g.regex(depth-1)
	}
	return re
}

func (g generator) expr(depth int) string {
	switch n := g.IntN(6); {
	case depth > 0 && n == 0:
		return g.expr(depth-1) + g.pick("+", " - ") + g.expr(depth-1)
	case depth > 0 && n == 1:
		return g.pick("add", "sub", "mul", "div", "min", "max") + "(" + g.expr(depth-1) + ", (" + g.expr(depth-1) + "))"
	}
	return g.pick("N", "N", "$M", "1", "2", "0", "-1", "0x10", "010", "@LINE", "18446744073709551616")
}

func (g generator) part() string {
	format := g.pick("", "", "", "", "%u,", "%d,", "%x,", "%#x,", "%.2X,")
	switch g.IntN(14) {
	case 0, 1, 2:
		return "{{" + g.regex(2) + "}}"
	case 3, 4:
		return "[[" + g.pick("X", "Y", "$G") + ":" + g.regex(2) + "]]"
	case 5:
		return "[[" + g.pick("X", "Y", "$G") + "]]"
	case 6:
		return "[[#" + g.pick(format, "N:", "$M:", format+"K:", format+g.expr(2), "N:"+g.expr(1)) + "]]"
	}
	return g.text()
}

// junk is text that is likely to be malformed.
func (g generator) junk() string {
	if g.IntN(2) == 0 {
		return "{{" + g.repeat(6, func() string {
			return g.pick("a", "(", ")", "[", "]", "^", "$", "-", "|", "*", "+", "{", "1", ",", "} ", `\`, `\g{1} `,
				"[:", "alpha", ":]", "[.", ".]", "[=", "=]", "z", "300")
		}) + "}}"
	}
	return g.pick("[[", "[[#", "[[#", "[[@LINE") + g.repeat(5, func() string {
		return g.pick("X", "N", ":", " ", "%", "x", ",", "#", ".", "2", "(", ")", "+", "-", "add(", "==", "@LINE", "$",
			"0x", "[", "]")
	}) + "]]"
}

func (g generator) directive(first bool) string {
	suffix := g.pick("", "", "", "-NOT", "-DAG", "-DAG", "-DAG", "-COUNT-2", "{LITERAL}")
	if !first {
		suffix = g.pick(suffix, suffix, suffix, suffix, suffix, "-NEXT", "-NEXT", "-SAME", "-LABEL", "-EMPTY")
	}
	pattern := g.repeat(3, g.part)
	switch {
	case g.IntN(20) == 0:
		pattern = g.junk()
	case g.IntN(60) == 0:
		suffix = g.pick("_NEXT", "-NOT-DAG", "-NEXT-NOT", "-COUNT-", "-COUNT--1", "-NXET", "-COUNT-2{LITERAL}",
			"_COUNT-0", " ")
	case suffix == "-EMPTY":
		pattern = ""
	case suffix == "-LABEL" || suffix == "{LITERAL}":
		pattern = g.pick("a", "b", "ab")
	}
	return g.pick("", "; ", "; ", "; ", "; ", "; ", "; ", "; ", "; ", "COM: ", "x") + "CHECK" + suffix + ":" +
		g.pick(" ", " ", "") + pattern + "\n"
}

func (g generator) trial() trial {
	t := trial{
		checks: g.directive(true), args: []string{"-DX=a", "-DY=b", "-D$G=ab", "-D#N=1", "-D#$M=2"}[g.IntN(8)/7:],
	}
	for range g.IntN(4) {
		t.checks += g.directive(false)
	}
	t.input = g.repeat(12, func() string {
		return g.pick(g.repeat(12, g.text), g.repeat(12, g.text), g.repeat(4, g.text), "") +
			g.pick("\n", "\n", "\n", "\n", "\n", "\r\n", "")
	})
	for _, flag := range []string{
		"--match-full-lines", "--strict-whitespace", "--ignore-case", "--enable-var-scope",
		"--allow-deprecated-dag-overlap",
		"--implicit-check-not=" + g.part() + "c", "-v", "--dump-input=never", "--dump-input=always",
		"--dump-input-filter=" + g.pick("annotation", "annotation-full"),
		fmt.Sprint("--dump-input-context=", g.IntN(2)),
	} {
		if g.IntN(9) == 0 {
			t.args = append(t.args, flag)
		}
	}
	if g.IntN(3) == 0 {
		t.args = append(t.args, "-vv")
	}
	return t
}

// mutate changes, drops, swaps or adds a line.
func (g generator) mutate(text string) string {
	lines := strings.SplitAfter(text, "\n")
	i, j := g.IntN(len(lines)), g.IntN(len(lines))
	switch g.IntN(4) {
	case 0:
		at := g.IntN(len(lines[i]) + 1)
		lines[i] = lines[i][:at] + g.text() + lines[i][at:]
	case 1:
		lines[i] = ""
	case 2:
		j = min(i+1+g.IntN(2), len(lines)-1)
		lines[i], lines[j] = lines[j], lines[i]
	default:
		lines[i] += lines[j]
	}
	return strings.Join(lines, "")
}
