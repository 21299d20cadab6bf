package amdgpu_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/litrun/litrun/backend/amdgpu"
)

var sweepAll = flag.Bool("sweep-all", false, "compile each operation for every generation, not for one in turn")

var generations = strings.Fields("tahiti hawaii fiji gfx900 gfx90a gfx942 gfx950 gfx1010 gfx1030 gfx1100 gfx1200")

// A sweep is every one of some operations, in the notation of idioms, at every one of some types. Each choice is taken.
// The operands are %a and %b, %n is an i32, and %out is global memory. The text before => is the result's type.
type sweep struct {
	types      []irType
	operations []string
}

func integers(widths ...int) (types []irType) {
	for _, bits := range widths {
		types = append(types, irType{bits: bits})
	}
	return types
}

var (
	sweptVectors = []irType{
		i16.times(2), i16.times(3), i16.times(5), i32.times(2), i32.times(3), i64.times(2), i8.times(2), i8.times(3),
		i8.times(4),
	}
	sweptIntegers = append(integers(1, 7, 8, 16, 24, 32, 33, 48, 64, 65, 96, 128), sweptVectors...)
	sweptFloats   = []irType{f16, f32, f64, f16.times(2), f16.times(3), f32.times(2), f64.times(2)}
)

var sweeps = []sweep{
	{sweptIntegers, []string{
		"T => %r = {add|sub|mul|and|xor} T %a, %b",
		"T => %s = and T %b, K; %r = {shl|lshr|ashr} T %a, %s",
		"T => %r = {shl|lshr|ashr} T %a, K",
		"T => %r = call T @llvm.{smin|umax|uadd.sat|usub.sat|sadd.sat|ssub.sat}.S(T %a, T %b)",
		"T => %r = call T @llvm.{sshl|ushl}.sat.S(T %a, T K)",
		"T => %r = call T @llvm.{ctpop|bitreverse}.S(T %a)",
		"T => %r = call T @llvm.{ctlz|cttz}.S(T %a, i1 {false|true})",
		"T => %r = call T @llvm.abs.S(T %a, i1 false)",
		"T => %p = call <T, B> @llvm.{u|s}{add|sub|mul}.with.overflow.S(T %a, T %b); %v = extractvalue <T, B> %p, 0; " +
			"%c = extractvalue <T, B> %p, 1; %r = select B %c, T %b, T %v",
		"T => %c = icmp {eq|ult|sge} T %a, %b; %r = select B %c, T %b, T %a",
		"T => %c = icmp eq i32 %n, 1; %r = select i1 %c, T %b, T %a",
		"T => %r = freeze T %a",
	}},
	{append(integers(7, 8, 16, 24, 32, 33, 64), i16.times(2), i32.times(2)), []string{
		"T => %r = {u|s}{div|rem} T %a, {%b|C}",
		"T => %r = call T @llvm.fsh{l|r}.S(T %a, T {%a|%b}, T %b)",
	}},
	{append(integers(16, 32, 48, 64, 128), i16.times(2), i16.times(3), i32.times(2)), []string{
		"T => %r = call T @llvm.bswap.S(T %a)",
	}},
	{integers(1, 8, 16, 24, 32, 48, 64), []string{
		"half => %r = {s|u}itofp T %a to half",
		"float => %r = {s|u}itofp T %a to float",
		"double => %r = {s|u}itofp T %a to double",
		"i128 => %r = {z|s}ext T %a to i128",
	}},
	{sweptFloats, []string{
		"T => %r = {fadd|fsub|fmul|fdiv|fdiv afn|fdiv arcp} T %a, %b",
		"T => %r = fdiv T {ONE|MINUSONE}, %b",
		"T => %r = {fadd|fsub|fmul|fdiv|frem} T MINUSONE, ONE",
		"T => %r = call T @llvm.{minnum|maxnum|maximum|copysign}.S(T ONE, T MINUSONE)",
		"T => %r = call T @llvm.{minnum|maxnum|minimum|maximum|copysign}.S(T %a, T %b)",
		"T => %r = call T @llvm.{fma|fmuladd}.S(T %a, T %b, T %a)",
		"T => %r = call T @llvm.{floor|ceil|trunc|rint|nearbyint|round|roundeven|sqrt|canonicalize|fabs}.S(T %a)",
		"T => %c = fcmp {olt|uge|one|uno} T %a, %b; %r = select B %c, T {%a|%b}, T %b",
		"T => %c = call B @llvm.is.fpclass.S(T %a, i32 CLASS); %r = select B %c, T %a, T %b",
	}},
	{[]irType{f16, f32, f32.times(2)}, []string{
		"T => %r = call {|afn|nnan ninf} T @llvm.{exp|exp2|log|log2|log10|sin|cos|sqrt}.S(T %a)",
		"T => %r = call {|afn} T @llvm.pow.S(T %a, T %b)",
	}},
	{[]irType{f16, f32, f64}, []string{
		"i8 => %r = fpto{s|u}i T %a to i8",
		"i16 => %r = fpto{s|u}i T %a to i16",
		"i32 => %r = fpto{s|u}i T %a to i32",
		"i64 => %r = fpto{s|u}i T %a to i64",
		"i32 => %r = call i32 @llvm.{lround|lrint}.i32.S(T %a)",
		"T => %r = call T @llvm.ldexp.S.i32(T %a, i32 %n)",
		"T => %p = call {T,i32} @llvm.frexp.S.i32(T %a); %e = extractvalue {T,i32} %p, 1; " +
			"store i32 %e, ptr addrspace(1) %out; %r = extractvalue {T,i32} %p, 0",
	}},
	{[]irType{i16}, []string{
		"T => %x = bitcast T %a to bfloat; %y = bitcast T %b to bfloat; %z = {fadd|fmul} bfloat %x, %y; " +
			"%r = bitcast bfloat %z to T",
		"T => %x = bitcast T %a to bfloat; %y = bitcast T %b to bfloat; " +
			"%z = call bfloat @llvm.fma.bf16(bfloat %x, bfloat %y, bfloat %x); %r = bitcast bfloat %z to T",
	}},
	{[]irType{i16, i32, i64}, []string{
		"i16 => %x = {s|u}itofp T %a to bfloat; %r = bitcast bfloat %x to i16",
	}},
	{[]irType{f32, f64}, []string{
		"i16 => %x = fptrunc T %a to bfloat; %r = bitcast bfloat %x to i16",
		"half => %r = fptrunc T %a to half",
	}},
	{append([]irType{i32.times(8), i64.times(4), i16.times(8), i8.times(8), f16.times(4)}, sweptVectors...), []string{
		"T => %e = extractelement T %b, i32 1; %r = insertelement T %a, E %e, i32 0",
		"T => %i = and i32 %n, 1; %e = extractelement T %b, i32 %i; %r = insertelement T %a, E %e, i32 {%i|1}",
		"T => %r = shufflevector T %a, T %b, MASK",
	}},
	{sweptVectors, []string{
		"E => %r = call E @llvm.vector.reduce.{add|mul|xor|smax|umin}.S(T %a)",
	}},
	{append(append(integers(1, 8, 16, 24, 32, 40, 48, 64, 96, 128, 160, 256), sweptVectors...),
		i32.times(5), i32.times(9), i32.times(17), i8.times(6), i8.times(16), i16.times(7), i1.times(8)), []string{
		"T => %r = load T, ptr addrspace(1) %out, align {1|2|4|16}",
		"T => %p = addrspacecast ptr addrspace(1) %out to ptr addrspace(4); " +
			"%r = load T, ptr addrspace(4) %p, align {1|4}",
		"T => store T %a, ptr addrspace(1) %out, align {1|2|4}; %r = freeze T %b",
		"T => %r = load T, ptr addrspace(3) %lds, align {1|4|8}",
		"T => store T %a, ptr addrspace(3) %lds, align {1|4|8}; %r = freeze T %b",
		"T => %p = alloca T, align 4, addrspace(5); store volatile T %a, ptr addrspace(5) %p, align {1|4}; " +
			"%r = load volatile T, ptr addrspace(5) %p, align 2",
	}},
	{integers(8, 16, 32, 64), []string{
		"T => %r = atomicrmw {xchg|add|sub|nand|or|max|umin|uinc_wrap|udec_wrap} ptr addrspace(1) %out, T %a monotonic",
		"T => %r = atomicrmw {xchg|sub|xor|min|umax|uinc_wrap} ptr addrspace(3) %lds, T %a monotonic",
		"T => %p = addrspacecast ptr addrspace(1) %out to ptr; %r = atomicrmw {xor|umax} ptr %p, T %a monotonic",
		"T => %p = alloca T, addrspace(5); store volatile T %b, ptr addrspace(5) %p; " +
			"%q = addrspacecast ptr addrspace(5) %p to ptr; %r = atomicrmw {add|min} ptr %q, T %a monotonic",
		"T => %p = cmpxchg ptr addrspace(1) %out, T %a, T %b monotonic monotonic; %r = extractvalue <T, B> %p, 0",
	}},
	{[]irType{f16, f32, f64, f16.times(2)}, []string{
		"T => %r = atomicrmw {fadd|fsub|fmin|fmax} ptr addrspace(1) %out, T %a monotonic",
		"T => %r = atomicrmw {fadd|fmin} ptr addrspace(3) %lds, T %a monotonic",
	}},
}

// everyChoice returns the texts that the choices in a text can give.
func everyChoice(text string) (texts []string) {
	for _, at := range idiomWords.FindAllStringIndex(text, -1) {
		if word := text[at[0]:at[1]]; strings.Contains(word, "|") {
			for choice := range strings.SplitSeq(strings.Trim(word, "{}"), "|") {
				texts = append(texts, everyChoice(text[:at[0]]+choice+text[at[1]:])...)
			}
			return texts
		}
	}
	return []string{text}
}

func sweptFunction(operation string, t irType, uniform bool, seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 2))}
	m := idiom{generator: g, idiomType: idiomType{t: t}}
	m.constants = []string{m.t.splat(3), m.t.splat(10)}
	mask := i32.times(max(t.lanes, 1))
	text := idiomWords.ReplaceAllStringFunc(operation, func(word string) string {
		switch word {
		case "%r":
			return word
		case "{T,i32}":
			return "{ " + t.String() + ", i32 }"
		case "C":
			return pick(g, m.constants...)
		case "K":
			return t.splat(g.IntN(t.bits))
		case "E":
			return t.times(0).String()
		case "ONE":
			return t.fill(func() string { return "1.0" })
		case "MINUSONE":
			return t.fill(func() string { return "-1.0" })
		case "MASK":
			return mask.String() + " " + mask.fill(func() string { return fmt.Sprint(g.IntN(2 * mask.lanes)) })
		}
		return m.meaning(word)
	})
	result, body, _ := strings.Cut(m.withPairs(text), " => ")
	inreg := ""
	if uniform {
		inreg = " inreg"
	}
	return fmt.Sprintf("define %[1]s @f(ptr addrspace(1)%[3]s %%out, %[2]s%[3]s %%a, %[2]s%[3]s %%b, i32%[3]s %%n, "+
		"ptr addrspace(3) %%lds) {\n  %[4]s\n  ret %[1]s %%r\n}\n",
		result, t, inreg, strings.ReplaceAll(body, "; ", "\n  "))
}

// Each operation compiles at each type, and the judge finds no fault. The generations take turns, as do the banks.
func TestEveryOperation(t *testing.T) {
	for number, s := range sweeps {
		t.Run(fmt.Sprint(number), func(t *testing.T) {
			t.Parallel()
			outcomes, turn := tally{}, *firstSeed
			try := func(operation string, of irType) {
				turn++
				cpu := generations[turn%uint64(len(generations))]
				input := sweptFunction(operation, of, turn%2 == 0, turn)
				v, output := compileAndJudge(t.Context(), cpu, input)
				outcomes[string(v.Outcome)]++
				// GFX6 has no flat addresses, and cannot pair local accesses whose address may be negative.
				excused := v.Outcome == refused && cpu == "tahiti" &&
					(strings.Contains(input, " to ptr\n") || strings.Contains(v.Reason, "align 4, addrspace 3"))
				if v.Outcome != amdgpu.Agrees && v.Outcome != amdgpu.NotChecked && !excused {
					t.Errorf("%s: %s %s\n%s%s\ninputs: %s\nbefore: %s\nafter:  %s", cpu, v.Outcome, v.Reason,
						input, code(output), v.Inputs, v.Before, v.After)
				}
			}
			turns := 1
			if *sweepAll {
				turns = 2 * len(generations)
			}
			for _, operations := range s.operations {
				for _, operation := range everyChoice(operations) {
					for i := range turns * len(s.types) {
						try(operation, s.types[i/turns])
					}
				}
			}
			t.Log(outcomes)
			if outcomes[string(amdgpu.NotChecked)] > outcomes[string(amdgpu.Agrees)] {
				t.Errorf("most are not checked: %v", outcomes)
			}
		})
	}
}
