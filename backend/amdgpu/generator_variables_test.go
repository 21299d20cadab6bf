package amdgpu_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// The other generators spread their operands over many values. A kernel's inner loop instead updates a few variables
// again and again from one another, which is what ties, phis and the coalescer find hard.
func TestRandomVariables(t *testing.T) { judgeRandom(t, *randomCount, randomVariables) }

// An update is an instruction in which T is the variable's type, and each _ any variable of that type.
var (
	floatUpdates = []string{
		"call T @llvm.fma(T _, T _, T _)", "call T @llvm.fma(T _, T _, T _)", "call T @llvm.fma(T _, T _, T _)",
		"fadd T _, _", "fmul T _, _", "fneg T _", "select i1 %odd, T _, T _", "select i1 %same, T _, T _",
	}
	integerUpdates = []string{
		"add T _, _", "add T _, _", "sub T _, _", "mul T _, _", "mul T _, _", "xor T _, _", "and T _, _",
		"call T @llvm.umin(T _, T _)", "select i1 %odd, T _, T _", "select i1 %same, T _, T _",
	}
	variableTypes = []irType{f32, f32, f32, f16, f64, f32.times(2), f32.times(4), f16.times(2), i32, i32, i64, i16,
		i32.times(2), i16.times(2)}
)

// A variables is a function in which each block has a phi for each variable. The last variable is the fuel of loops.
type variables struct {
	*generator
	types []irType
	// values has those of the variables in the block in hand.
	values []string
}

func randomVariables(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	v := variables{generator: g}
	params := "ptr addrspace(1) noalias %out, i32 inreg %uniform, i32 %divergent"
	kinds := []irType{pick(g, variableTypes...), pick(g, variableTypes...)}
	for i := range 1 + g.IntN(6) {
		v.types = append(v.types, pick(g, kinds[0], kinds[0], kinds[1]))
		v.values = append(v.values, fmt.Sprint("%a", i))
		params += fmt.Sprintf(", %s %s %%a%d", v.types[i], pick(g, "", "", "inreg"), i)
	}
	v.types, v.values = append(v.types, i32), append(v.values, "3")

	blocks := pick(g, 1, 2, 4, 8, 14)
	bodies, inputs := make([][]string, blocks), make([][][]string, blocks)
	for b := range inputs {
		inputs[b] = make([][]string, len(v.types))
	}
	for b := range blocks {
		g.body = nil
		for _, to := range v.writeBlock(b, blocks) {
			for i, value := range v.values {
				inputs[to][i] = append(inputs[to][i], fmt.Sprintf("[ %s, %%b%d ]", value, b))
			}
		}
		bodies[b] = g.body
	}
	lines := []string{fmt.Sprintf("define %svoid @f(%s) {", pick(g, "", "amdgpu_cs "), params)}
	for b, body := range bodies {
		lines = append(lines, fmt.Sprintf("b%d:", b))
		for i := 0; b > 0 && i < len(v.types); i++ {
			incoming := strings.Join(inputs[b][i], ", ")
			lines = append(lines, fmt.Sprintf("  %%b%d.%d = phi %s %s", b, i, v.types[i], incoming))
		}
		lines = append(lines, body...)
	}
	return strings.Join(lines, "\n") + "\n}\n"
}

// writeBlock writes all but the phis of block b, and gives its successors.
func (v *variables) writeBlock(b, blocks int) []int {
	fuel := len(v.types) - 1
	if b == 0 {
		v.line("%%odd = trunc i32 %%divergent to i1")
		v.line("%%same = trunc i32 %%uniform to i1")
	}
	for i := 0; b > 0 && i <= fuel; i++ {
		v.values[i] = fmt.Sprintf("%%b%d.%d", b, i)
	}
	for range v.IntN(7) {
		v.update(v.IntN(fuel))
	}
	switch {
	case b == blocks-1:
		for i, t := range v.types[:fuel] {
			v.line("%%out%d = getelementptr [16 x i8], ptr addrspace(1) %%out, i32 %d", i, i)
			v.line("store %s %s, ptr addrspace(1) %%out%d", t, v.values[i], i)
		}
		v.line("ret void")
		return nil
	case b > 0 && v.oneIn(4):
		back := 1 + v.IntN(b)
		v.values[fuel] = v.temp(i32, "add i32 %s, -1", v.values[fuel])
		v.line("br i1 %s, label %%b%d, label %%b%d", v.temp(i1, "icmp sgt i32 %s, 0", v.values[fuel]), back, b+1)
		return []int{back, b + 1}
	case b+2 < blocks && !v.oneIn(4):
		ahead := b + 2 + v.IntN(min(blocks-b-2, 3))
		bit := v.temp(i32, "and i32 %s, %d", v.word("%uniform %divergent"), 1<<v.IntN(4))
		v.line("br i1 %s, label %%b%d, label %%b%d", v.temp(i1, "icmp eq i32 %s, 0", bit), ahead, b+1)
		return []int{ahead, b + 1}
	}
	v.line("br label %%b%d", b+1)
	return []int{b + 1}
}

func (v *variables) update(i int) {
	t, updates := v.types[i], integerUpdates
	if t.float {
		updates = floatUpdates
	}
	var alike []string
	for k, value := range v.values[:len(v.values)-1] {
		if v.types[k] == t {
			alike = append(alike, value)
		}
	}
	if t.lanes > 0 {
		lanes := t.fill(func() string { return fmt.Sprint(v.IntN(2 * t.lanes)) })
		mask := strings.ReplaceAll(lanes, t.times(0).String(), "i32")
		updates = append(slices.Clip(updates), fmt.Sprintf("shufflevector T _, T _, %s %s", i32.times(t.lanes), mask))
	}
	if v.oneIn(6) {
		v.values[i] = pick(v.generator, append(alike, "zeroinitializer")...)
		return
	}
	text := strings.ReplaceAll(pick(v.generator, updates...), "T", t.String())
	for strings.Contains(text, "_") {
		text = strings.Replace(text, "_", pick(v.generator, alike...), 1)
	}
	v.values[i] = v.temp(t, "%s", text)
}
