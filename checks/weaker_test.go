package checks_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/litrun/litrun/checks"
)

// A toy is what a compiler makes of a test, before it is printed. An instruction keeps its id through every change.
type toy []instruction

type instruction struct {
	id, function  int
	op            string
	operand, node int // the ids of an instruction, or 0 for the argument, and of a metadata node
	constant      int
}

const (
	toyFunctions = 3
	forbidden    = "spill"
)

var toyOps = []string{"v_add_f32", "v_mul_f32", "s_load_dword", "ds_write_b64", "v_cndmask_b32"}

func newToy(rng *rand.Rand) (p toy) {
	for function := range toyFunctions {
		previous := 0
		for range 3 + rng.IntN(4) {
			id := len(p) + 1
			p = append(p, instruction{
				id: id, function: function, op: toyOps[rng.IntN(len(toyOps))], operand: previous,
				node: rng.IntN(3), constant: 1000 + 37*id,
			})
			previous = id
		}
	}
	return p
}

// A format prints a toy as one of LLVM's tools would. F stands for the function. A line is given the result, the
// operation, the operand, the constant and the node.
type format struct {
	file, command       string
	source              string // of a function in the test
	begin, line, end    string
	before, after, args string
}

var formats = []format{
	{
		file: "t.ll", command: "llc -mtriple=amdgcn", source: "define void @F() {\n  ret void\n}\n",
		begin: "\t.type\tF,@function\nF:\n; %bb.0:\n", line: "\t%[2]s v%[1]d, v%[3]d, %[4]d\n",
		end: "\ts_endpgm\n.Lfunc_end0:\n",
	},
	{
		file: "t.ll", command: "opt", source: "define void @F() {\n  ret void\n}\n", args: "--check-globals=all",
		begin: "define void @F(i32 %0) {\n", line: "  %%%d = %s i32 %%%d, %d, !prof !%d\n", end: "  ret void\n}\n",
		after: "!0 = !{i32 10}\n!1 = !{i32 11}\n!2 = !{i32 12}\n",
	},
	{
		file: "t.ll", command: "opt", source: "define void @F() {\n  ret void\n}\n",
		begin: "define void @F(i32 %0) {\n", line: "  %%%d = %s i32 %%%d, %d, !prof !%d\n", end: "  ret void\n}\n",
		after: "!0 = !{i32 10}\n!1 = !{i32 11}\n!2 = !{i32 12}\n",
	},
	{
		file: "t.mir", command: "llc", source: "---\nname: F\nbody: |\n  bb.0:\n    nop\n...\n",
		begin: "---\nname: F\nbody: |\n  bb.0:\n", line: "    %%%d:_ = X%s %%%d, %[4]d\n", end: "    ret\n...\n",
	},
	{
		file: "t.ll", command: "opt -passes=print", source: "define void @F() {\n  ret void\n}\n",
		begin: "Printing analysis 'cost' for function 'F':\n", line: "cost of %[4]d: %%%[1]d = %s %%%d\n",
		end: "done\n",
	},
	{
		file: "t.mlir", command: "mlir-opt", source: "func.func @F() {\n}\n", before: "module {\n", after: "}\n",
		begin: "  func.func @F(%0: i32) {\n", line: "    %%%d = %s %%%d, %[4]d : i32\n", end: "    return\n  }\n",
	},
}

func (f format) print(p toy) string {
	var b strings.Builder
	for function := range toyFunctions {
		b.WriteString(strings.ReplaceAll(f.begin, "F", fmt.Sprint("fn", function)))
		for _, in := range p {
			if in.function == function {
				fmt.Fprintf(&b, f.line, in.id, in.op, in.operand, in.constant, in.node)
			}
		}
		b.WriteString(f.end)
	}
	return f.before + b.String() + f.after
}

func (f format) runs(toys ...toy) (runs []checks.Run) {
	for i, p := range toys {
		r := run(f.command, "CHECK "+string(rune('A'+i)), f.print(p))
		r.Line, r.Diagnostics, r.Options.AllowUnusedPrefixes = i+1, strings.Contains(f.command, "print"), true
		runs = append(runs, r)
	}
	return runs
}

// A mutation changes the instruction at an index. The same ones serve as the changes that an update accepts.
type mutation func(p toy, i int) toy

var mutations = map[string]mutation{
	"operation": func(p toy, i int) toy { p[i].op = "v_sub_f32"; return p },
	"constant":  func(p toy, i int) toy { p[i].constant += 5000; return p },
	"operand":   func(p toy, i int) toy { p[i].operand = p[i].id; return p },
	"metadata":  func(p toy, i int) toy { p[i].node = (p[i].node + 1) % 3; return p },
	"forbidden": func(p toy, i int) toy { return insertAfter(p, i, forbidden) },
	"insertion": func(p toy, i int) toy { return insertAfter(p, i, "s_nop") },
	"removal": func(p toy, i int) toy {
		for j := range p {
			if p[j].operand == p[i].id {
				p[j].operand = p[i].operand
			}
		}
		return slices.Delete(p, i, i+1)
	},
	"renaming": func(p toy, i int) toy {
		old := p[i].op
		for j := range p {
			if p[j].op == old {
				p[j].op = strings.Replace(old, "_", "_new_", 1)
			}
		}
		return p
	},
	"swap": func(p toy, i int) toy {
		if i > 0 && p[i-1].function == p[i].function {
			p[i-1], p[i] = p[i], p[i-1]
		}
		return p
	},
}

func insertAfter(p toy, i int, op string) toy {
	return slices.Insert(p, i+1, instruction{id: 100 + len(p), function: p[i].function, op: op, constant: 7})
}

var changes = strings.Fields("operation constant operand metadata removal forbidden insertion renaming swap")

// handwrite checks some of the lines of the first format, as an author might.
func handwrite(rng *rand.Rand, p toy) (text string) {
	checked := false
	for i, in := range p {
		if i == 0 || p[i-1].function != in.function {
			text, checked = text+fmt.Sprintf("; CHECK-LABEL: {{^}}fn%d:\n", in.function), false
		}
		suffix, operand := []string{"", "", "-DAG"}[rng.IntN(3)], "v{{[0-9]+}}"
		if checked {
			suffix, operand = []string{"", "-NEXT"}[rng.IntN(2)], fmt.Sprintf("[[R%d]]", in.operand)
		}
		if checked = rng.IntN(3) > 0; checked {
			text += fmt.Sprintf("  ; CHECK%s:  %s   [[R%d:v[0-9]+]], %s, %d{{$}}\n", suffix, in.op, in.id, operand,
				in.constant)
			checked = suffix != "-DAG"
		} else if rng.IntN(2) == 0 {
			text += "; CHECK-NOT: " + forbidden + "\n"
		}
	}
	return text
}

// An experiment is a test that passes, and a change in the compiler.
type experiment struct {
	format
	text     string
	old, now []toy // for each RUN line
	implicit []string
	change   string
	at       int
	update   func(text string, runs []checks.Run) (*checks.Update, error)
}

func (e *experiment) runs(toys []toy) []checks.Run {
	runs := e.format.runs(toys...)
	for i := range runs {
		runs[i].Options.ImplicitNot = e.implicit
	}
	return runs
}

// judge returns a function that reports whether a test passes on all its RUN lines.
func (e *experiment) judge(t *testing.T, text string) func([]toy) bool {
	var files []*checks.File
	for _, r := range e.runs(e.old) {
		file, err := checks.NewSource(e.file, text).Parse(r.Options)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	return func(toys []toy) bool {
		for i, file := range slices.Backward(files) {
			if result, err := file.Match(t.Context(), "output", e.print(toys[i])); err != nil || !result.OK() {
				return false
			}
		}
		return true
	}
}

func newExperiment(t *testing.T, rng *rand.Rand, handwritten bool) *experiment {
	p := newToy(rng)
	e := &experiment{
		format: formats[0], old: []toy{p, p}, change: changes[rng.IntN(len(changes))], at: rng.IntN(len(p)),
	}
	changed := mutations[e.change](slices.Clone(p), e.at)
	e.now = [][]toy{{changed, changed}, {changed, changed}, {p, changed}}[rng.IntN(3)]
	if rng.IntN(3) == 0 {
		e.implicit = []string{forbidden}
	}
	if handwritten {
		e.text = handwrite(rng, p)
		e.update = func(text string, runs []checks.Run) (*checks.Update, error) {
			return checks.NewSource(e.file, text).Repair(t.Context(), runs)
		}
		return e
	}
	e.format = formats[rng.IntN(len(formats))]
	e.update = func(text string, runs []checks.Run) (*checks.Update, error) {
		return checks.NewSource(e.file, text).
			Update(t.Context(), runs, checks.UpdateOptions{Args: strings.Fields(e.args)})
	}
	for function := range toyFunctions {
		e.text += strings.ReplaceAll(e.source, "F", fmt.Sprint("fn", function))
	}
	first, err := e.update(e.text, e.runs(e.old))
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.SplitAfter(first.Text, "\n")
	if i := rng.IntN(len(lines)); strings.Contains(lines[i], " CHECK") {
		lines = slices.Insert(lines, i+1, lines[i][:strings.Index(lines[i], "CHECK")]+"CHECK-NOT: "+forbidden+"\n")
	}
	e.text = strings.Join(lines, "")
	return e
}

// mutated returns toys with an instruction of the last one changed.
func mutated(toys []toy, name string, id int) []toy {
	last := slices.Clone(toys[1])
	return []toy{
		toys[0], mutations[name](last, slices.IndexFunc(last, func(in instruction) bool { return in.id == id })),
	}
}

// check updates the test, and reports whether that has changed it.
func (e *experiment) check(t *testing.T) bool {
	updated, err := e.update(e.text, e.runs(e.now))
	if err != nil || updated.Text == e.text {
		return false
	}
	fail := func(format string, args ...any) {
		t.Fatalf("after a change of the %s of instruction %d, %s\nbefore:\n%s\nafter:\n%s\noutput:\n%s",
			e.change, e.at+1, fmt.Sprintf(format, args...), e.text, updated.Text, e.print(e.now[1]))
	}
	passed, passes := e.judge(t, e.text), e.judge(t, updated.Text)
	if !passes(e.now) {
		fail("the test fails")
	}
	if again, err := e.update(updated.Text, e.runs(e.now)); err != nil || again.Text != updated.Text {
		fail("a second update gives %+v, %v", again, err)
	}
	if strings.Count(updated.Text, "-NOT:") < strings.Count(e.text, "-NOT:") {
		fail("a NOT is lost")
	}
	if e.change == "forbidden" && e.implicit != nil {
		fail("the forbidden line is accepted")
	}
	for i, in := range e.old[1] {
		for _, name := range []string{"operation", "constant", "operand", "metadata", "removal", "forbidden", "swap"} {
			// Around a line that has come, gone or moved, a mutation is not the same one before and after.
			accepted := i == e.at || (i == e.at-1 || i == e.at+1) && (name == "swap" || name == "forbidden")
			if !accepted && !passed(mutated(e.old, name, in.id)) && passes(mutated(e.now, name, in.id)) {
				fail("a mutation of the %s of instruction %d is no longer rejected", name, in.id)
			}
		}
	}
	return true
}

// Whatever the change in the output, an updated test passes, is stable, and rejects all that it did.
func TestUpdateNeverWeakens(t *testing.T) {
	const seeds = 200
	for name, least := range map[string]int{"generated": seeds * 2 / 3, "handwritten": seeds / 10} {
		t.Run(name, func(t *testing.T) {
			changed := 0
			for seed := range uint64(seeds) {
				t.Run(fmt.Sprint(seed), func(t *testing.T) {
					e := newExperiment(t, rand.New(rand.NewPCG(seed, 1)), name == "handwritten")
					if e.judge(t, e.text)(e.old) && e.check(t) {
						changed++
					}
				})
			}
			t.Log(changed, "tests have changed")
			if changed < least {
				t.Errorf("fewer than %d, so little has been tried", least)
			}
		})
	}
}
