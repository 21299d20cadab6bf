package amdgpu_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// lateMachine is a processor for which random code with physical registers is written.
type lateMachine struct {
	cpu        string
	generation int
	wave       int
}

var lateMachines = []lateMachine{
	{"gfx600", 6, 64}, {"gfx700", 7, 64}, {"gfx801", 8, 64}, {"gfx900", 9, 64}, {"gfx908", 9, 64}, {"gfx90a", 9, 64},
	{"gfx942", 9, 64}, {"gfx950", 9, 64}, {"gfx1010", 10, 32}, {"gfx1030", 10, 64}, {"gfx1100", 11, 64},
	{"gfx1150", 11, 32}, {"gfx1200", 12, 32},
}

func (m lateMachine) templates(t *testing.T) (texts []string) {
	for line := range strings.Lines(testdata(t, "late-instructions.txt")) {
		where, text, _ := strings.Cut(line, " ")
		var from, to int
		_, err := fmt.Sscanf(where, "%d-%d", &from, &to)
		if err == nil && from <= m.generation && m.generation <= to || strings.Contains(where, m.cpu) {
			texts = append(texts, text)
		}
	}
	return texts
}

var placeholder = regexp.MustCompile(`\{[\w,]+\}`)

// fill picks from few registers, so that instructions often depend on one another.
func (m lateMachine) fill(r *rand.Rand, template string) string {
	return placeholder.ReplaceAllStringFunc(template, func(word string) string {
		word = strings.Trim(word, "{}")
		if choices := strings.Split(word, ","); len(choices) > 1 {
			return choices[r.IntN(len(choices))]
		}
		if word == "mask" {
			word = "s" + strconv.Itoa(m.wave/32)
		}
		n, _ := strconv.Atoi(cmp.Or(word[1:], "1"))
		step := n
		if word[0] != 's' {
			step = min(n, 2)
		}
		first := r.IntN(6) / step * step
		var parts []string
		for i := range n {
			parts = append(parts, fmt.Sprintf("%cgpr%d", word[0], first+i))
		}
		return "$" + strings.Join(parts, "_")
	})
}

// program writes functions of three blocks, the second of which may be skipped and may repeat.
func (m lateMachine) program(t *testing.T, functions int) string {
	r, templates := rand.New(rand.NewPCG(uint64(m.generation), 1)), m.templates(t)
	// Where paths meet, llc takes an MFMA's distance from one and its kind from another.
	matrices := slices.ContainsFunc(templates, func(text string) bool { return strings.Contains(text, "MFMA") })
	var text strings.Builder
	for n := range functions {
		fmt.Fprintf(&text, "---\nname: f%d\nmachineFunctionInfo: {isEntryFunction: true}\nbody: |\n", n)
		ends := [...]string{"S_CBRANCH_SCC0 %bb.2, implicit $scc", "S_CBRANCH_VCCZ %bb.1, implicit $vcc", "S_ENDPGM 0"}
		for b, end := range ends {
			fmt.Fprintf(&text, "  bb.%d:\n", b)
			for range 1 + r.IntN(7) {
				text.WriteString("    " + m.fill(r, templates[r.IntN(len(templates))]))
			}
			if b == len(ends)-1 || r.IntN(2) == 0 && !matrices {
				text.WriteString("    " + end + "\n")
			}
		}
		text.WriteString("...\n")
	}
	return text.String()
}

var mirBody = regexp.MustCompile(`(?ms)^body:.*?^\.\.\.`)

func TestWaitsAndHazardsOfRandomCodeAreThoseOfLLC(t *testing.T) {
	version, err := exec.Command("llc", "--version").Output()
	if err != nil || !strings.Contains(string(version), "version 21.") {
		t.Skip("llc 21 is not on PATH")
	}
	const functions = 100
	for _, m := range lateMachines {
		input := m.program(t, functions)
		for _, passes := range [...]string{"si-insert-waitcnts", "post-RA-hazard-rec,amdgpu-wait-sgpr-hazards"} {
			t.Run(m.cpu+"/"+passes, func(t *testing.T) {
				args := []string{
					"-x", "mir", "-mtriple=amdgcn", "-mcpu=" + m.cpu, fmt.Sprintf("-mattr=+wavefrontsize%d", m.wave),
					"-run-pass=" + passes, "-o", "-",
				}
				llc := exec.Command("llc", args...)
				llc.Stdin = strings.NewReader(input)
				output, err := llc.CombinedOutput()
				ours := compile(t.Context(), args, input)
				want, got := mirBody.FindAllString(string(output), -1), mirBody.FindAllString(ours.stdout, -1)
				if len(want) != functions || len(got) != functions {
					t.Fatalf("llc: %v: %.500s\nours: %.500s", err, output, ours.stderr)
				}
				for i := range want {
					if got[i] != want[i] {
						t.Errorf("f%d: llc prints\n%s\nand we\n%s", i, want[i], got[i])
					}
				}
			})
		}
	}
}
