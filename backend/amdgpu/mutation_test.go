package amdgpu_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/litrun/litrun/backend/amdgpu"
)

var mutationCount = flag.Int("mutations", 500, "how many changed outputs to show to the judge")

// A mutation changes one place that its pattern matches, in an instruction.
type mutation struct {
	name    string
	pattern *regexp.Regexp // its last group is the place
	change  func(r *rand.Rand, place, function string) string
}

func dropped(*rand.Rand, string, string) string { return "" }

var (
	register = regexp.MustCompile(`\b([sv]\d+|[sv]\[\d+:\d+\])`)
	// Hints to the hardware are left alone: they change no result, or only by hazards that are not modelled.
	hint = regexp.MustCompile(`^\ts_(nop|delay_alu|clause|wait_alu|waitcnt_depctr|inst_prefetch|code_end|sendmsg)\b`)
	wait = regexp.MustCompile(`^(\ts_wait.*)`)

	mutations = []mutation{
		{"swapped register", register, otherRegister},
		{"changed constant", regexp.MustCompile(`(?:, |offset\d?:)(-?(?:0x[0-9a-f]+|\d+(?:\.\d+)?))\b`), otherConstant},
		{
			"dropped modifier",
			regexp.MustCompile(
				`( (?:clamp|(?:op_sel|op_sel_hi|neg_lo|neg_hi):\[[\d,]+\]|(?:mul|div|offset\d?):\d+)` +
					`|\|\w[^|]*\||-[sv][\[\d]|sext\(\w+\))`),
			withoutModifier,
		},
		{"dropped instruction", regexp.MustCompile(`^(\t[a-z].*)`), dropped},
		{"dropped wait", wait, dropped},
	}
)

// otherRegister returns another register of the function, of the same file and size if there is one.
func otherRegister(r *rand.Rand, place, function string) string {
	size := func(name string) int {
		var first, last int
		_, _ = fmt.Sscanf(name[1:], "[%d:%d]", &first, &last) // a single register has no range
		return last - first
	}
	others := slices.DeleteFunc(register.FindAllString(function, -1), func(name string) bool {
		return name == place || name[0] != place[0] || size(name) != size(place)
	})
	if len(others) == 0 {
		return place
	}
	return others[r.IntN(len(others))]
}

func otherConstant(r *rand.Rand, place, _ string) string {
	n, err := strconv.ParseInt(place, 0, 64)
	if err != nil {
		return []string{"0.5", "1.0", "2.0", "-1.0"}[r.IntN(4)]
	}
	n ^= 1 << r.IntN(4)
	if strings.Contains(place, "x") {
		return fmt.Sprintf("%#x", n)
	}
	return fmt.Sprint(n)
}

func withoutModifier(_ *rand.Rand, place, _ string) string {
	if place[0] == ' ' {
		return ""
	}
	return strings.Trim(strings.TrimPrefix(place, "sext"), "|-()")
}

// apply returns the changed output and the line's old and new text, or false if there is no place for m.
func (m mutation) apply(r *rand.Rand, output string) (changed, what string, ok bool) {
	lines := strings.Split(output, "\n")
	var places [][3]int
	for _, i := range instructions(lines) {
		text, _, _ := strings.Cut(lines[i], ";")
		if !hint.MatchString(text) && wait.MatchString(text) == (m.pattern == wait) {
			for _, match := range m.pattern.FindAllStringSubmatchIndex(text, -1) {
				places = append(places, [3]int{i, match[len(match)-2], match[len(match)-1]})
			}
		}
	}
	if places == nil {
		return "", "", false
	}
	place := places[r.IntN(len(places))]
	old := lines[place[0]]
	now := old[:place[1]] + m.change(r, old[place[1]:place[2]], code(output)) + old[place[2]:]
	lines[place[0]] = now
	return strings.Join(lines, "\n"), strings.TrimSpace(old) + " => " + strings.TrimSpace(now), now != old
}

// TestMutationsAreCaught changes one place in each of many outputs that agree. With -v it lists what the judge misses.
func TestMutationsAreCaught(t *testing.T) {
	outcomes, caught := tally{}, 0
	for seed, made := uint64(0), 0; made < *mutationCount; seed++ {
		if seed > 50*uint64(*mutationCount) {
			t.Fatalf("only %d outputs agree and have a place to change", made)
		}
		cpu := processors[made%len(processors)]
		m := mutations[made%len(mutations)]
		input := randomFunction(seed)
		output := compile(t.Context(), argsFor(cpu, input), input).stdout
		changed, what, ok := m.apply(rand.New(rand.NewPCG(seed, 1)), output)
		if !ok || judgeOne(t.Context(), cpu, input, output).Outcome != amdgpu.Agrees {
			continue
		}
		made++
		v := judgeOne(t.Context(), cpu, input, changed)
		outcomes[m.name+": "+string(v.Outcome)]++
		if v.Outcome == amdgpu.Differs {
			caught++
		} else {
			t.Logf("missed on %s, seed %d: %s: %s %s", cpu, seed, m.name, what, v.Reason)
		}
	}
	t.Log(caught, " caught", outcomes)
	if caught*100 < *mutationCount*85 {
		t.Errorf("only %d of %d mutations are caught", caught, *mutationCount)
	}
}
