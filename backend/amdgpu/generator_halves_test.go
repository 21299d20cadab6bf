package amdgpu_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// halves writes a function that moves 16-bit values in and out of vectors, around a loop, and stores many of them.
type halves struct {
	*rand.Rand
	lines  []string
	values map[string][]string
}

var halfTypes = []string{"i16", "i32", "<2 x i16>", "<4 x i16>"}

func (g *halves) oneOf(list ...string) string { return list[g.IntN(len(list))] }

func (g *halves) old(t string) string { return g.oneOf(g.values[t]...) }

func (g *halves) operand() string {
	if g.IntN(5) == 0 {
		return fmt.Sprint(int16(g.Int()))
	}
	return g.old("i16")
}

func (g *halves) define(t, format string, args ...any) string {
	name := fmt.Sprintf("%%t%d", len(g.lines))
	g.lines = append(g.lines, "  "+name+" = "+fmt.Sprintf(format, args...))
	g.values[t] = append(g.values[t], name)
	return name
}

func (g *halves) address(offset int) string {
	return g.define("ptr", "getelementptr i8, ptr addrspace(1) %%p, i32 %d", offset)
}

func (g *halves) compute() {
	for range 2 + g.IntN(16) {
		x, lanes := g.old("i16"), 2<<g.IntN(2)
		vector := fmt.Sprintf("<%d x i16>", lanes)
		switch g.IntN(11) {
		case 0, 1:
			g.define("i16", "%s i16 %s, %s", g.oneOf("add", "sub", "mul", "xor", "or"), x, g.operand())
		case 2:
			g.define("i16", "extractelement %s %s, i32 %d", vector, g.old(vector), g.IntN(lanes))
		case 3, 4:
			g.define(vector, "insertelement %s %s, i16 %s, i32 %d", vector, g.old(vector), g.operand(), g.IntN(lanes))
		case 5:
			g.define(vector, "add %s %s, %s", vector, g.old(vector), g.old(vector))
		case 6:
			g.define("i32", "%s i16 %s to i32", g.oneOf("zext", "sext"), x)
		case 7:
			g.define("i16", "trunc i32 %s to i16", g.old("i32"))
		case 8:
			less := g.define("i1", "icmp slt i16 %s, %s", x, g.operand())
			g.define("i16", "select i1 %s, i16 %s, i16 %s", less, g.operand(), g.operand())
		case 9:
			g.define("i16", "load i16, ptr addrspace(1) %s", g.address(2*g.IntN(8)))
		default:
			g.define("i16", "call i16 @llvm.bswap.i16(i16 %s)", x)
		}
	}
}

func randomHalves(seed uint64) string {
	g := &halves{Rand: rand.New(rand.NewPCG(seed, 0)), values: map[string][]string{
		"i16": {"%a", "%b", "%s"}, "i32": {"%w"}, "<2 x i16>": {"%v"}, "<4 x i16>": {"%q"},
	}}
	g.compute()
	first, phi := g.old("i16"), len(g.lines)+1
	g.lines = append(g.lines, "  br label %loop\nloop:\n  %i = phi i32 [0, %entry], [%j, %loop]", "")
	g.values["i16"] = append(g.values["i16"], "%x", "%x", "%x")
	g.compute()
	g.lines[phi] = fmt.Sprintf("  %%x = phi i16 [%s, %%entry], [%s, %%loop]", first, g.old("i16"))
	g.lines = append(g.lines, "  %j = add i32 %i, 1", "  %last = and i32 %w, 3", "  %done = icmp ugt i32 %j, %last",
		"  br i1 %done, label %end, label %loop\nend:")
	g.compute()
	for i := range 24 {
		t := g.oneOf(halfTypes...)
		at := g.address(16 + 8*i)
		g.lines = append(g.lines, fmt.Sprintf("  store %s %s, ptr addrspace(1) %s", t, g.old(t), at))
	}
	// With few registers, some are spilled.
	return fmt.Sprintf(`define i16 @f(ptr addrspace(1) %%p, i16 %%a, i16 %%b, i16 inreg %%s, i32 %%w, <2 x i16> %%v, `+
		`<4 x i16> %%q) "amdgpu-num-vgpr"="%s" {`+"\nentry:\n%s\n  ret i16 %s\n}\n; flags: -mattr=+real-true16\n",
		g.oneOf("12", "256"), strings.Join(g.lines, "\n"), g.old("i16"))
}

func TestRandomHalves(t *testing.T) {
	judgeRandomOn(t, []string{"gfx1100", "gfx1200"}, *randomCount, randomHalves)
}
