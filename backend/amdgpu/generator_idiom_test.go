package amdgpu_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
)

// Combines and selection patterns fire on a few related operations that share their operands, which the long random
// functions seldom have. An idiom is such a knot: two to six steps from one or two families, all of one type.
//
// In a step, T is the type, W a wider and N a narrower one, B the type of a comparison and S the suffix of an
// intrinsic. X is a value, C a constant, Y either, K a shift amount and P a predicate. {a|b} is a choice. The result
// is %r, and other names that start with it are the step's own.
var integerIdioms = [][]string{
	{"%r = sub T zeroinitializer, X", "%r = call T @llvm.{s|u}{min|max}.S(T X, T Y)", "%r = xor T X, ONES",
		"%r = call T @llvm.abs.S(T X, i1 false)"},
	{"%r = {and|or|xor} T X, Y", "%r = xor T X, ONES", "%r = and T X, C"},
	{"%r = {shl|lshr|ashr} T X, K", "%r = {and|or|xor|add} T X, Y", "%r = sub T WIDTH, X",
		"%rn = and T X, LAST; %r = {shl|lshr|ashr} T Y, %rn", "%r = call T @llvm.fsh{l|r}.S(T X, T Y, T {K|X})"},
	{"%r = {add|add|sub|mul} {||nsw|nuw} T X, Y", "%r = sub T Y, X", "%r = shl T X, K"},
	{"%rc = icmp P T X, Y; %r = select B %rc, T Y, T Y", "%rc = icmp P T X, Y; %r = {z|s}ext B %rc to T",
		"%rc = icmp P T X, Y; %rd = icmp P T X, C; %re = {and|or|xor} B %rc, %rd; %r = select B %re, T Y, T Y",
		"%rc = trunc T X to B; %r = select B %rc, T C, T C", "%r = {add|sub|and} T X, Y"},
	{"%rn = trunc T X to N; %r = {z|s}ext N %rn to T", "%r = {shl|lshr|ashr} T X, K", "%r = and T X, C",
		"%ra = {z|s}ext T X to W; %rb = {z|s}ext T Y to W; %rc = {mul|add|sub} W %ra, %rb; " +
			"%rd = {l|a}shr W %rc, HALF; %r = trunc W %rd to T",
		"%ra = trunc T X to N; %rb = trunc T X to N; %rc = {mul|add|and|lshr} N %ra, %rb; %r = {z|s}ext N %rc to T"},
	{"%r = {u|s}{div|rem} T X, C", "%r = {u|s}{div|rem} T X, Y", "%r = mul T X, C", "%r = {lshr|ashr} T X, K"},
	{"%rp = call <T, B> @llvm.{u|s}{add|sub|mul}.with.overflow.S(T X, T Y); %rv = extractvalue <T, B> %rp, 0; " +
		"%rc = extractvalue <T, B> %rp, 1; %r = select B %rc, T Y, T {%rv|X}",
		"%r = call T @llvm.{u|s}{add|sub}.sat.S(T X, T Y)", "%r = call T @llvm.{u|s}shl.sat.S(T X, T K)",
		"%r = add {nsw|nuw} T X, C"},
	{"%r = call T @llvm.{ctpop|bitreverse}.S(T X)", "%r = call T @llvm.ct{l|t}z.S(T X, i1 false)",
		"%r = {shl|lshr} T X, K", "%r = freeze T X"},
}

var floatIdioms = [][]string{
	{"%r = fneg T X", "%r = call T @llvm.fabs.S(T X)", "%r = f{add|sub|mul} {||nsz|contract} T X, Y",
		"%r = call T @llvm.{fma|fmuladd}.S(T X, T Y, T Y)", "%r = fsub T Y, X"},
	{"%r = call {||nnan} T @llvm.{minnum|maxnum|minimum|maximum}.S(T X, T Y)", "%r = fneg T X",
		"%r = call T @llvm.canonicalize.S(T X)", "%r = call T @llvm.copysign.S(T Y, T X)"},
	{"%rc = fcmp {|nnan} P T X, Y; %r = select {|nnan nsz} B %rc, T Y, T Y", "%r = fneg T X",
		"%rc = fcmp P T X, Y; %rd = fcmp P T X, Y; %re = {and|or} B %rc, %rd; %r = select B %re, T Y, T Y",
		"%r = call T @llvm.fabs.S(T X)",
		"%rc = call B @llvm.is.fpclass.S(T X, i32 CLASS); %r = select B %rc, T Y, T Y"},
	{"%r = call T @llvm.{floor|ceil|trunc|rint|round}.S(T X)", "%r = f{sub|mul} T X, Y", "%r = fneg T X",
		"%r = fdiv T X, C", "%rc = fcmp P T X, Y; %r = {s|u}itofp B %rc to T"},
}

// An idiom's type, with its wider and narrower neighbours.
type idiomType struct{ t, wide, narrow irType }

var (
	i8 = irType{bits: 8}

	integerIdiomTypes = []idiomType{
		{i32, i64, i16}, {i32, i64, i8}, {i32, i64, irType{bits: 24}}, {i64, irType{bits: 128}, i32},
		{i64, irType{bits: 128}, i16}, {i16, i32, i8}, {i8, i16, irType{bits: 4}},
		{i16.times(2), i32.times(2), i8.times(2)},
	}
	floatIdiomTypes = []idiomType{{t: f32}, {t: f32}, {t: f16}, {t: f64}, {t: f16.times(2)}}

	idiomWords = regexp.MustCompile(`\{[^{}]*\}|%r|\b[A-Z]+\b`)
)

type idiom struct {
	*generator
	idiomType
	values, constants []string
	step              int
}

// randomIdiom returns the function @f for a seed.
func randomIdiom(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1))}
	m := idiom{generator: g, idiomType: pick(g, integerIdiomTypes...), values: []string{"%b", "%a"}}
	families := integerIdioms
	if g.oneIn(4) {
		m.idiomType, families = pick(g, floatIdiomTypes...), floatIdioms
	}
	m.constants = []string{m.constant(), m.constant()}
	chosen := [][]string{pick(g, families...), pick(g, families...)}
	for range 2 + g.IntN(5) {
		steps := chosen[max(g.IntN(4)-2, 0)]
		for line := range strings.SplitSeq(m.expand(pick(g, steps...)), "; ") {
			g.body = append(g.body, "  "+line)
		}
		g.body[len(g.body)-1] += " ; " + m.t.String()
		m.values = append(m.values, fmt.Sprint("%r", m.step))
		m.step++
	}
	if g.oneIn(5) { // a second use keeps some rules from firing
		g.body = append(g.body, fmt.Sprintf("  store %s %s, ptr addrspace(1) %%out", m.t, m.value()))
	}
	first, second := pick(g, "", "", " inreg"), pick(g, "", " inreg")
	return fmt.Sprintf("define %[1]s @f(ptr addrspace(1) %%out, %[1]s%[2]s %%a, %[1]s%[3]s %%b) {\nentry:\n%[4]s\n"+
		"  ret %[1]s %[5]s\n}\n", m.t, first, second, strings.Join(g.body, "\n"), m.values[len(m.values)-1])
}

// value prefers the latest results, so that most steps are live, and else the first argument, so that they meet.
func (m *idiom) value() string {
	last := len(m.values) - 1
	return pick(m.generator, m.values[last], m.values[last], m.values[last-1], "%a", pick(m.generator, m.values...))
}

func (m *idiom) constant() string {
	if m.t.float {
		text := m.word("0.0 -0.0 1.0 -1.0 2.0 4.0 0.5 -2.0 3.0 1024.0")
		return m.t.fill(func() string { return text })
	}
	bit := 1 << m.IntN(min(m.t.bits, 63))
	n := pick(m.generator, 0, 1, -1, 2, 3, 7, bit, bit-1, -bit, bit+1, 1<<(m.t.bits/2)-1, 1<<(m.t.bits-1),
		1<<(m.t.bits-1)-1)
	unused := 64 - m.t.bits
	return m.t.splat(n << unused >> unused)
}

func (m *idiom) expand(text string) string {
	return m.withPairs(idiomWords.ReplaceAllStringFunc(text, m.meaning))
}

// Braces are taken by choices, so a structure is written in angles.
func (m *idiom) withPairs(text string) string {
	pair := fmt.Sprintf("%s, %s", m.t, i1.times(m.t.lanes))
	return strings.ReplaceAll(text, "<"+pair+">", "{ "+pair+" }")
}

func (m *idiom) meaning(word string) string {
	bits := m.t.bits
	switch word {
	case "%r":
		return fmt.Sprint("%r", m.step)
	case "T":
		return m.t.String()
	case "W":
		return m.wide.String()
	case "N":
		return m.narrow.String()
	case "B":
		return i1.times(m.t.lanes).String()
	case "S":
		return m.t.suffix()
	case "X":
		return m.value()
	case "C":
		return pick(m.generator, m.constants[0], m.constants[1], m.constant())
	case "Y":
		return m.meaning(m.word("X X C"))
	case "K":
		return m.t.splat(pick(m.generator, 1, bits/4, bits/2, bits/2, bits-bits/4, bits-1, m.IntN(bits)))
	case "ONES":
		return m.t.splat(-1)
	case "WIDTH":
		return m.t.splat(bits)
	case "LAST":
		return m.t.splat(bits - 1)
	case "HALF":
		return m.wide.splat(bits)
	case "CLASS":
		return fmt.Sprint(m.IntN(1024))
	case "P":
		if m.t.float {
			return m.word("oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno")
		}
		return m.word("eq ne ugt uge ult ule sgt sge slt sle")
	}
	return m.expand(pick(m.generator, strings.Split(strings.Trim(word, "{}"), "|")...))
}
