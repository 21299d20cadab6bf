package amdgpu_test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/litrun/litrun/backend/amdgpu"
)

var (
	randomCount = flag.Uint64("random", 100, "how many random functions to compile and judge on each subtarget")
	firstSeed   = flag.Uint64("seed", 0, "the seed of the first random function")
	randomCPUs  = flag.String("mcpu", strings.Join(processors, ","), "the processors for random functions")
)

var processors = []string{"gfx900", "gfx1010", "gfx1200"}

func argsFor(cpu, input string) []string {
	triple := "amdgcn-amd-amdhsa"
	if strings.Contains(input, "amdgpu_ps") || strings.Contains(input, "amdgpu_cs") {
		triple = "amdgcn"
	}
	_, flags, _ := strings.Cut(input, "; flags:")
	return append(strings.Fields(flags), "-global-isel", "-mtriple="+triple, "-mcpu="+cpu, "-verify-machineinstrs")
}

// Outcomes beside the judge's.
const (
	refused amdgpu.Outcome = "refused"
	broken  amdgpu.Outcome = "broken" // an internal error, or a complaint of the verifier
	invalid amdgpu.Outcome = "invalid"
)

func judgeOne(ctx context.Context, cpu, input, output string) amdgpu.Verdict {
	verdicts, err := amdgpu.Judge(ctx, argsFor(cpu, input), []byte(input), []byte(output))
	if err != nil || len(verdicts) == 0 {
		return amdgpu.Verdict{Outcome: amdgpu.NotChecked, Reason: fmt.Sprintf("no verdict: %v", err)}
	}
	// The other functions are those that @f calls.
	return verdicts[max(0, slices.IndexFunc(verdicts, func(v amdgpu.Verdict) bool { return v.Function == "f" }))]
}

func compileAndJudge(ctx context.Context, cpu, input string) (amdgpu.Verdict, string) {
	r := compile(ctx, argsFor(cpu, input), input)
	v := amdgpu.Verdict{Outcome: invalid, Reason: strings.TrimSpace(r.stderr)}
	switch {
	case r.status == 0:
		v = judgeOne(ctx, cpu, input, r.stdout)
	case strings.Contains(r.stderr, "internal error") || strings.Contains(r.stderr, "Bad machine code"):
		v.Outcome = broken
	case r.status == 3 || strings.Contains(r.stderr, "(in function: "):
		v.Outcome = refused
	}
	return v, r.stdout
}

// reduce drops instructions, or turns their results into arguments, for as long as the input fails.
func reduce(input string, fails func(string) bool) string {
	lines := strings.Split(input, "\n")
	for before := 0; before != len(lines); {
		before = len(lines)
		for i := len(lines) - 3; i > 1; i-- {
			shorter := slices.Delete(slices.Clone(lines), i, i+1)
			if !strings.HasPrefix(lines[i], "  ") {
				continue
			}
			if fails(strings.Join(shorter, "\n")) {
				lines = shorter
			} else if _, t, ok := strings.Cut(lines[i], " ; "); ok {
				end := strings.LastIndex(shorter[0], ") ")
				shorter[0] = shorter[0][:end] + ", " + t + " " + strings.Fields(lines[i])[0] + shorter[0][end:]
				if fails(strings.Join(shorter, "\n")) {
					lines = shorter
				}
			}
		}
	}
	return strings.Join(lines, "\n")
}

// instructions returns the indices of the lines of @f that hold one.
func instructions(lines []string) (indices []int) {
	for i := slices.IndexFunc(lines, func(l string) bool {
		return strings.HasPrefix(l, "f:")
	}) + 1; i < len(lines) && !strings.HasPrefix(lines[i], ".Lfunc_end"); i++ {
		if l := lines[i]; len(l) > 1 && l[0] == '\t' && l[1] >= 'a' && l[1] <= 'z' {
			indices = append(indices, i)
		}
	}
	return indices
}

func code(output string) string {
	_, body, _ := strings.Cut(output, "\nf:")
	body, _, _ = strings.Cut(body, ".Lfunc_end")
	return body
}

// A tally counts by kind.
type tally map[string]int

func (c tally) String() (text string) {
	for _, kind := range slices.Sorted(maps.Keys(c)) {
		text += fmt.Sprintf("\n%6d %s", c[kind], kind)
	}
	return text
}

var particulars = regexp.MustCompile(`%[\w.]+|\b[sv]\[?\d[\d:]*\]?`)

// generators take turns with the seeds.
var generators = []func(seed uint64) string{randomFunction, randomTangle, randomProgram}

func TestRandomFunctions(t *testing.T) {
	judgeRandom(t, *randomCount, func(seed uint64) string { return generators[seed%uint64(len(generators))](seed) })
}

var definition = regexp.MustCompile(`(?m)^(define .*\) )(?:noinline )?(.*\{)$`)

// The attributes optnone and alwaysinline each change which passes a function meets.
func TestRandomAttributes(t *testing.T) {
	judgeRandom(t, *randomCount/5, func(seed uint64) string {
		if seed%2 == 0 {
			return definition.ReplaceAllString(randomTangle(seed), "${1}noinline optnone $2")
		}
		return definition.ReplaceAllString(randomProgram(seed), "${1}alwaysinline $2")
	})
}

// An idiom costs a tenth of the other functions, and a rule needs many to be met.
func TestRandomIdioms(t *testing.T) { judgeRandom(t, 10**randomCount, randomIdiom) }

func judgeRandom(t *testing.T, count uint64, generate func(seed uint64) string) {
	judgeRandomOn(t, strings.Split(*randomCPUs, ","), count, generate)
}

func judgeRandomOn(t *testing.T, cpus []string, count uint64, generate func(seed uint64) string) {
	for _, cpu := range cpus {
		t.Run(cpu, func(t *testing.T) {
			t.Parallel()
			outcomes, reasons := tally{}, tally{}
			for seed := *firstSeed; seed < *firstSeed+count; seed++ {
				input := generate(seed)
				v, _ := compileAndJudge(t.Context(), cpu, input)
				outcomes[string(v.Outcome)]++
				switch v.Outcome {
				case amdgpu.Agrees:
				case refused, amdgpu.NotChecked:
					reason := particulars.ReplaceAllString(v.Reason, "_")
					reasons[reason]++
					if reasons[reason] == 1 {
						t.Logf("seed %d: %s", seed, v.Reason)
					}
				case invalid:
					t.Errorf("seed %d: %s\n%s", seed, v.Reason, input)
				default:
					input = reduce(input, func(shorter string) bool {
						again, _ := compileAndJudge(t.Context(), cpu, shorter)
						return again.Outcome == v.Outcome
					})
					v, output := compileAndJudge(t.Context(), cpu, input)
					t.Errorf("seed %d: %s %s\n%s%s\ninputs: %s\nbefore: %s\nafter:  %s", seed, v.Outcome, v.Reason,
						input, code(output), v.Inputs, v.Before, v.After)
				}
			}
			t.Log(outcomes, "\n", reasons)
			if agree := outcomes[string(amdgpu.Agrees)]; uint64(agree) < count*8/10 {
				t.Errorf("only %d of %d functions are compiled and checked", agree, count)
			}
		})
	}
}

func TestMendedMiscompiles(t *testing.T) {
	input := testdata(t, "miscompiled.ll")
	for _, cpu := range slices.Concat(processors, []string{"gfx90a", "gfx1100"}) {
		r := compile(t.Context(), argsFor(cpu, input), input)
		verdicts, err := amdgpu.Judge(t.Context(), argsFor(cpu, input), []byte(input), []byte(r.stdout))
		if r.status != 0 || err != nil || len(verdicts) != strings.Count(input, "\ndefine ") {
			t.Fatalf("%s: %d verdicts, %v: %s", cpu, len(verdicts), err, r.stderr)
		}
		for _, v := range verdicts {
			if v.Outcome != amdgpu.Agrees {
				t.Errorf("%s: %+v", cpu, v)
			}
		}
	}
}

func TestJudgeRaisesNoFalseAlarm(t *testing.T) {
	for name, input := range map[string]string{
		"a long loop for one division": `define i128 @f(i128 %x, i128 %y) {
			%r = udiv i128 %x, %y
			ret i128 %r
		} ; flags: -O0`,
		"the sign of a zero that a select with nsz takes": `define float @f(float %x) {
			%y = fneg nnan float %x
			%less = fcmp ult float %x, %y
			%r = select nnan nsz i1 %less, float %x, float %y
			ret float %r
		}`,
		"the sign of a sine that is zero": `define half @f(half %x) {
			%sine = call half @llvm.amdgcn.sin.f16(half %x)
			%r = fneg half %sine
			ret half %r
		}`,
		"lanes that disagree on a scalar input": `define i32 @f(i32 %x) {
			%r = call i32 @llvm.amdgcn.s.quadmask.i32(i32 %x)
			ret i32 %r
		}`,
	} {
		for _, cpu := range processors {
			v, _ := compileAndJudge(t.Context(), cpu, input)
			if v.Outcome != amdgpu.Agrees && v.Outcome != amdgpu.NotChecked {
				t.Errorf("%s, on %s: %+v", name, cpu, v)
			}
		}
	}
}
