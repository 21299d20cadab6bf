package amdgpu_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// An irType is an integer or floating-point type, or a vector of one.
type irType struct {
	bits, lanes int // a scalar has no lanes
	float       bool
}

var (
	i1, i16, i32, i64 = irType{bits: 1}, irType{bits: 16}, irType{bits: 32}, irType{bits: 64}
	f16, f32, f64     = irType{16, 0, true}, irType{32, 0, true}, irType{64, 0, true}

	// A type is listed as often as it is to be chosen.
	integerTypes = []irType{
		i32, i32, i32, i32, i32, i32, i16, i16, i16, i64, i64, i64, i1, {bits: 8}, {bits: 8}, {bits: 7}, {bits: 24},
		{bits: 33}, {bits: 48}, {bits: 128},
		i16.times(2), i16.times(2), i16.times(3), i16.times(4), i32.times(2), i32.times(3), i64.times(2),
		{bits: 8, lanes: 4},
	}
	floatTypes = []irType{
		f32, f32, f32, f32, f16, f16, f64, f64, f16.times(2), f16.times(2), f16.times(3), f16.times(4), f32.times(2),
	}
)

func (t irType) times(lanes int) irType { return irType{t.bits, lanes, t.float} }
func (t irType) size() int              { return t.bits * max(t.lanes, 1) }

func (t irType) String() string {
	switch {
	case t.lanes > 0:
		return fmt.Sprintf("<%d x %s>", t.lanes, t.times(0))
	case t.float:
		return map[int]string{16: "half", 32: "float", 64: "double"}[t.bits]
	}
	return fmt.Sprint("i", t.bits)
}

// suffix is t in the name of an intrinsic.
func (t irType) suffix() string {
	switch {
	case t.lanes > 0:
		return fmt.Sprint("v", t.lanes, t.times(0).suffix())
	case t.float:
		return fmt.Sprint("f", t.bits)
	}
	return t.String()
}

// fill returns a constant of t, with an element from each call of element.
func (t irType) fill(element func() string) string {
	if t.lanes == 0 {
		return element()
	}
	var all []string
	for range t.lanes {
		all = append(all, t.times(0).String()+" "+element())
	}
	return "<" + strings.Join(all, ", ") + ">"
}

func (t irType) splat(n int) string { return t.fill(func() string { return fmt.Sprint(n) }) }

type value struct {
	name string
	t    irType
	used bool
}

// A generator writes one function without undefined behaviour, all of whose values reach its result or memory.
type generator struct {
	*rand.Rand
	convention string
	uniform    int // the share of arguments that are in scalar registers, in quarters
	params     []string
	body       []string
	scope      []*value // those that dominate the next instruction
	previous   string   // the last operand; an instruction that had it twice would mostly be folded
	block      string
	names      int
	stored     int // bytes of %out
	depth      int
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) word(choices string) string { return pick(g, strings.Fields(choices)...) }
func (g *generator) oneIn(n int) bool           { return g.IntN(n) == 0 }

// randomFunction returns the function @f for a seed. Each definition ends in a comment with its type,
// and the file in one with flags for llc.
func randomFunction(seed uint64) string {
	return generate(seed, func(g *generator) {
		if g.oneIn(4) {
			g.steps(1 + g.IntN(3))
			pick(g, g.branch, g.loop)()
		}
	})
}

// generate returns a function that opens with what start writes.
func generate(seed uint64, start func(*generator)) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), block: "entry"}
	g.convention, g.uniform = pick(g, "", "", "", "amdgpu_ps ", "amdgpu_cs ", "amdgpu_kernel "),
		pick(g, 0, 0, 1, 2, 4)
	g.body = []string{"entry:"}
	if g.convention == "amdgpu_kernel " {
		g.params = []string{"ptr addrspace(1) noalias %base"}
		g.line("%%id = call i32 @llvm.amdgcn.workitem.id.x()")
		g.line("%%out = getelementptr [256 x i8], ptr addrspace(1) %%base, i32 %%id")
		g.scope = []*value{{"%id", i32, true}}
	} else {
		g.params = []string{"ptr addrspace(1) noalias %out"}
	}
	start(g)
	g.steps(1 + g.IntN(8))
	if g.oneIn(40) { // for arguments on the stack, and many live registers
		g.steps(40)
	}

	returns, ret := "void", "ret void"
	if last := g.scope[len(g.scope)-1]; g.convention == "" || g.convention != "amdgpu_kernel " && last.t == f32 {
		last.used, returns, ret = true, last.t.String(), fmt.Sprint("ret ", last.t, " ", last.name)
	}
	g.leave(0)
	for i, line := range g.body {
		if line == earlyReturn {
			g.body[i] = "  ret " + strings.Replace(returns+" zeroinitializer", "void zeroinitializer", "void", 1)
		}
	}
	attributes := pick(g, "", "", "", `"denormal-fp-math-f32"="preserve-sign,preserve-sign" `)
	if g.convention == "amdgpu_ps " { // or the places of its arguments depend on which of them stay in use
		attributes += `"InitialPSInputAddr"="16777215" `
	}
	return fmt.Sprintf("define %s%s @f(%s) %s{\n%s\n  %s\n}\n; flags: %s\n", g.convention, returns,
		strings.Join(g.params, ", "), attributes,
		strings.Join(g.body, "\n"), ret, pick(g, "", "", "", "", "", "", "-mattr=+wavefrontsize64", "-O0"))
}

func (g *generator) line(format string, args ...any) {
	g.body = append(g.body, "  "+fmt.Sprintf(format, args...))
}

func (g *generator) name(stem string) string {
	g.names++
	return fmt.Sprint(stem, g.names)
}

// temp writes an instruction whose result only the caller uses.
func (g *generator) temp(t irType, format string, args ...any) string {
	name := g.name("%v")
	g.line("%s = %s ; %s", name, fmt.Sprintf(format, args...), t)
	return name
}

func (g *generator) define(t irType, format string, args ...any) {
	g.scope = append(g.scope, &value{name: g.temp(t, format, args...), t: t})
}

// leave stores the unused values of a scope that ends, and returns to the one of n values.
func (g *generator) leave(n int) {
	for _, v := range g.scope[n:] {
		if !v.used {
			g.store(v.t, v.name)
		}
	}
	g.scope = g.scope[:n]
}

func (g *generator) store(t irType, name string) {
	if t.bits%8 != 0 { // the bits above it would be unspecified
		wide := irType{bits: max(32, (t.bits+31)&^31), lanes: t.lanes}
		t, name = wide, g.temp(wide, "%s %s %s to %s", g.word("zext sext"), t, name, wide)
	}
	align := pick(g, 1, 2, 4, 4, 4, 4, 4, 4)
	g.stored = (g.stored + align - 1) &^ (align - 1)
	address := g.name("%p")
	g.line("%s = getelementptr i8, ptr addrspace(1) %%out, i32 %d", address, g.stored%224)
	g.line("store %s %s, ptr addrspace(1) %s, align %d", t, name, address, align)
	g.stored += t.size() / 8
}

func (g *generator) argument(t string) string {
	name, inreg := g.name("%a"), ""
	// Scalar registers for arguments are few, and a shader has none for a boolean.
	if g.IntN(4) < g.uniform && g.convention != "amdgpu_kernel " && len(g.params) < 5 && t != "i1" {
		inreg = " inreg"
	}
	g.params = append(g.params, t+inreg+" "+name)
	return name
}

// variable returns a value of type t, for choice one that has no use yet.
func (g *generator) variable(t irType) (name string) {
	defer func() { g.previous = name }()
	fitting := slices.DeleteFunc(slices.Clone(g.scope), func(v *value) bool { return v.t != t || v.name == g.previous })
	if i := slices.IndexFunc(fitting, func(v *value) bool { return !v.used }); i >= 0 {
		fitting[i].used = true
		return fitting[i].name
	}
	switch {
	case len(fitting) > 0 && (g.oneIn(2) || len(g.params) > 7):
		return pick(g, fitting...).name
	case t.bits == 1:
		from := pick(g, i32, i16).times(t.lanes)
		return g.temp(t, "icmp %s %s %s, %s", g.word("ult slt sgt ugt"), from, g.variable(from), g.operand(from))
	}
	g.scope = append(g.scope, &value{g.argument(t.String()), t, true})
	return g.scope[len(g.scope)-1].name
}

func (g *generator) operand(t irType) string {
	if !g.oneIn(3) {
		return g.variable(t)
	}
	element := g.constant(t)
	if g.oneIn(2) {
		return t.fill(func() string { return g.constant(t) })
	}
	return t.fill(func() string { return element })
}

func (g *generator) constant(t irType) string {
	if t.float {
		return g.word("0.0 -0.0 1.0 -1.0 0.5 2.0 -4.0 3.0 0.25 -1.5 100.0 1024.0")
	}
	bits := min(t.bits, 64)
	k := g.IntN(bits)
	n := pick(g, 0, 1, -1, int64(g.IntN(66)), -int64(g.IntN(18)), 1<<k, 1<<k-1, -1<<k, 255, 65535, int64(g.Uint64()))
	return fmt.Sprint(n << (64 - bits) >> (64 - bits))
}

// typeFrom prefers the type of a value that has no use yet, so that instructions form chains.
func (g *generator) typeFrom(types []irType) irType {
	for _, v := range slices.Backward(g.scope) {
		if !v.used && slices.Contains(types, v.t) && !g.oneIn(8) {
			return v.t
		}
	}
	return pick(g, types...)
}

func (g *generator) anyType() irType { return g.typeFrom(slices.Concat(integerTypes, floatTypes)) }

func (g *generator) steps(n int) {
	for range n {
		pick(g, g.integer, g.integer, g.integer, g.shift, g.integerIntrinsic, g.integerIntrinsic, g.float, g.float,
			g.floatIntrinsic,
			g.choose, g.convert, g.convert, g.rearrange, g.load, pick(g, g.divide, g.local, g.integer, g.float))()
	}
}

func (g *generator) integer() {
	t := g.typeFrom(integerTypes)
	g.define(t, "%s %s %s, %s", g.word("add add sub mul and or xor"), t, g.variable(t), g.operand(t))
}

func (g *generator) shift() {
	t := g.typeFrom(integerTypes)
	x := g.variable(t)
	amount := t.splat(g.IntN(t.bits))
	mask := 1
	for mask*2 <= t.bits {
		mask *= 2
	}
	if g.oneIn(2) {
		amount = g.temp(t, "and %s %s, %s", t, g.variable(t), t.splat(mask-1))
	}
	g.define(t, "%s %s %s, %s", g.word("shl lshr ashr"), t, x, amount)
}

func (g *generator) divide() {
	t := g.typeFrom([]irType{i32, i32, i16, i64, {bits: 8}, {bits: 24}, i16.times(2)})
	x, divisor := g.variable(t), t.splat(pick(g, 2, 3, 7, 10, 16, 100, -5, -8))
	if g.oneIn(2) { // neither 0 nor -1
		divisor = g.temp(t, "or %s %s, %s", t, g.temp(t, "and %s %s, %s", t, g.variable(t), t.splat(-3)), t.splat(1))
	}
	g.define(t, "%s %s %s, %s", g.word("udiv sdiv urem srem"), t, x, divisor)
}

// intrinsic calls one of the names, each of which ends in its number of operands.
func (g *generator) intrinsic(t irType, names string) {
	name, count, _ := strings.Cut(g.word(names), "/")
	args := fmt.Sprint(t, " ", g.variable(t))
	for range count[0] - '1' {
		args += fmt.Sprint(", ", t, " ", g.operand(t))
	}
	if name == "abs" || name == "ctlz" || name == "cttz" {
		args += ", i1 false"
	}
	g.define(t, "call %s @llvm.%s.%s(%s)", t, name, t.suffix(), args)
}

func (g *generator) integerIntrinsic() {
	t := g.typeFrom(integerTypes)
	switch names := "smin/2 smax/2 umin/2 umax/2 abs/1 uadd.sat/2 usub.sat/2 sadd.sat/2 ssub.sat/2 ctpop/1 ctlz/1 " +
		"cttz/1 bitreverse/1 fshl/3 fshr/3"; {
	case t.lanes == 0 && t.bits > 1 && t.bits <= 64 && g.oneIn(6):
		pair, both := g.name("%o"), fmt.Sprintf("{ %s, i1 }", t)
		g.line("%s = call %s @llvm.%s.with.overflow.%s(%[4]s %s, %[4]s %[6]s)", pair, both,
			g.word("uadd usub sadd ssub umul smul"), t, g.variable(t), g.operand(t))
		g.define(i1, "extractvalue %s %s, 1", both, pair)
		g.define(t, "extractvalue %s %s, 0", both, pair)
	case t.bits%16 == 0:
		g.intrinsic(t, names+" bswap/1")
	default:
		g.intrinsic(t, names)
	}
}

func (g *generator) float() {
	t := g.typeFrom(floatTypes)
	if g.oneIn(4) {
		g.scope = append(g.scope, &value{name: g.temp(t, "fneg %s %s", t, g.variable(t)), t: t})
	}
	g.define(t, "%s%s %s %s, %s", g.word("fadd fadd fadd fsub fsub fmul fmul fmul fdiv"),
		pick(g, "", "", "", "", " contract", " nnan"), t, g.variable(t), g.operand(t))
}

func (g *generator) floatIntrinsic() {
	g.intrinsic(g.typeFrom(floatTypes),
		"fabs/1 fabs/1 fma/3 fma/3 fmuladd/3 minnum/2 maxnum/2 copysign/2 floor/1 ceil/1 trunc/1 roundeven/1 "+
			"canonicalize/1 sqrt/1")
}

func (g *generator) compare(t irType) string {
	operation := "icmp " + g.word("eq ne ult ule ugt uge slt sle sgt sge")
	if t.float {
		operation = "fcmp " + g.word("oeq one olt ole ogt oge ord uno ueq une ult ule ugt uge")
	}
	return g.temp(i1.times(t.lanes), "%s %s %s, %s", operation, t, g.variable(t), g.operand(t))
}

func (g *generator) choose() {
	t, from := g.anyType(), g.anyType()
	if from.lanes != t.lanes {
		from = from.times(0)
	}
	condition := g.compare(from)
	if from.lanes == 0 && g.oneIn(3) {
		condition = g.temp(i1, "%s i1 %s, %s", g.word("and or xor"), condition, g.variable(i1))
	}
	g.define(t, "select %s %s, %s %s, %[3]s %[5]s", i1.times(from.lanes), condition, t, g.operand(t), g.operand(t))
}

func (g *generator) convert() {
	from := g.anyType()
	to := pick(g, slices.Concat(integerTypes, floatTypes)...).times(from.lanes)
	var operation string
	switch {
	case from == to || from.float != to.float && max(from.bits, to.bits) > 64 || to.lanes > 0 && to.bits%8 != 0 ||
		to.lanes > 0 && to.bits&(to.bits-1) != 0 || to.size() > 256:
		g.convert()
		return
	case from.float && to.float:
		operation = map[bool]string{true: "fpext", false: "fptrunc"}[to.bits > from.bits]
	case from.float:
		operation = g.word("fptosi fptoui")
	case to.float:
		operation = g.word("sitofp uitofp")
	case to.bits > from.bits:
		operation = g.word("zext sext")
	default:
		operation = "trunc"
	}
	g.define(to, "%s %s %s to %s", operation, from, g.variable(from), to)
}

func (g *generator) rearrange() {
	t := g.anyType()
	alike := slices.DeleteFunc(slices.Concat(integerTypes, floatTypes), func(u irType) bool {
		return u == t || u.size() != t.size()
	})
	if t.lanes == 0 || g.oneIn(4) {
		if len(alike) > 0 && !g.oneIn(3) {
			to := pick(g, alike...)
			g.define(to, "bitcast %s %s to %s", t, g.variable(t), to)
			return
		}
		t = pick(g, i16.times(2), i16.times(4), f16.times(2), f16.times(4), i32.times(2), f32.times(2), i64.times(2))
	}
	element, index := t.times(0), fmt.Sprint(g.IntN(t.lanes))
	kind := g.IntN(3)
	if kind == 0 {
		g.define(t, "shufflevector %s %s, %[1]s %[3]s, %s %s", t, g.variable(t), g.operand(t), i32.times(t.lanes),
			i32.times(t.lanes).fill(func() string { return fmt.Sprint(g.IntN(2 * t.lanes)) }))
		return
	}
	if g.oneIn(4) {
		index = g.temp(i32, "and i32 %s, %d", g.variable(i32), t.lanes/2*2-1)
	}
	if kind == 1 {
		g.define(element, "extractelement %s %s, i32 %s", t, g.variable(t), index)
	} else {
		g.define(t, "insertelement %s %s, %s %s, i32 %s", t, g.variable(t), element, g.operand(element), index)
	}
}

func (g *generator) storableType() irType {
	return g.typeFrom(slices.DeleteFunc(slices.Concat(integerTypes, floatTypes),
		func(t irType) bool { return t.bits%8 != 0 }))
}

func (g *generator) load() {
	t := g.storableType()
	space := pick(g, 1, 1, 1, 4, 3, 0)
	align := pick(g, 1, 2, 4, 4, 4, 4)
	pointer := fmt.Sprintf("ptr addrspace(%d)", space)
	base, offset := g.argument(pointer), fmt.Sprint(align*pick(g, 0, 0, 1, 3, 8, 15))
	if g.oneIn(3) {
		offset = g.temp(i32, "and i32 %s, %d", g.variable(i32), 63&-align)
	}
	address := g.name("%p")
	g.line("%s = getelementptr inbounds i8, %s %s, i32 %s", address, pointer, base, offset)
	g.define(t, "load %s, %s %s, align %d", t, pointer, address, align)
}

// local fills an array on the stack, and loads an element that is not known.
func (g *generator) local() {
	t, array := pick(g, i32, i16, f32, i64, irType{bits: 8}), g.name("%s")
	g.body = slices.Insert(g.body, 1, fmt.Sprintf("  %s = alloca [2 x %s], addrspace(5)", array, t))
	for _, index := range []string{"0", "1", g.temp(i32, "and i32 %s, 1", g.variable(i32))} {
		address := g.name("%p")
		g.line("%s = getelementptr %s, ptr addrspace(5) %s, i32 %s", address, t, array, index)
		if index[0] == '%' {
			g.define(t, "load volatile %s, ptr addrspace(5) %s", t, address)
		} else {
			g.line("store volatile %s %s, ptr addrspace(5) %s", t, g.operand(t), address)
		}
	}
}

func (g *generator) label(name string) { g.body, g.block = append(g.body, name+":"), name }

// region writes some steps in a scope of their own, and returns a value of type t and the block in which they end.
func (g *generator) region(t irType) (name, block string) {
	n := len(g.scope)
	g.steps(g.IntN(3))
	g.depth++
	if g.depth < 3 && g.oneIn(4) {
		pick(g, g.branch, g.loop)()
	}
	g.depth--
	name = g.operand(t)
	g.leave(n)
	return name, g.block
}

func (g *generator) branch() {
	t := g.anyType()
	then := g.name("then")
	otherwise := g.name("else")
	join := g.name("join")
	second, from := g.operand(t), g.block
	if g.oneIn(2) {
		otherwise = join
	}
	g.line("br i1 %s, label %%%s, label %%%s", g.compare(g.anyType().times(0)), then, otherwise)
	g.label(then)
	first, end := g.region(t)
	g.line("br label %%%s", join)
	if otherwise != join {
		g.label(otherwise)
		second, from = g.region(t)
		g.line("br label %%%s", join)
	}
	g.label(join)
	g.define(t, "phi %s [ %s, %%%s ], [ %s, %%%s ]", t, first, end, second, from)
}

// loop writes one that runs up to four times, and may have a second exit.
func (g *generator) loop() {
	t := g.anyType()
	head := g.name("loop")
	latch := g.name("latch")
	exit := g.name("exit")
	counter := g.name("%i")
	initial := g.operand(t)
	trips := g.temp(i32, "and i32 %s, 3", g.variable(i32))
	from := g.block
	g.line("br label %%%s", head)
	g.label(head)
	g.line("%s = phi i32 [ 0, %%%s ], [ %[1]s.next, %%%[3]s ]", counter, from, latch)
	g.define(t, "phi %s [ %s, %%%s ], [ %s.carried, %%%s ]", t, initial, from, counter, latch)
	carried, early := g.scope[len(g.scope)-1].name, ""
	g.scope = append(g.scope, &value{counter, i32, true})
	if g.oneIn(3) {
		body := g.name("body")
		g.line("br i1 %s, label %%%s, label %%%s", g.compare(g.anyType().times(0)), exit, body)
		g.label(body)
		early = fmt.Sprintf(", [ %s, %%%s ]", carried, head)
	}
	next, _ := g.region(t)
	g.line("br label %%%s", latch)
	g.label(latch)
	g.line("%s.carried = %s %s %s, %s", counter, map[bool]string{true: "fadd", false: "add"}[t.float], t, carried, next)
	g.line("%s.next = add i32 %[1]s, 1", counter)
	g.line("br i1 %s, label %%%s, label %%%s", g.temp(i1, "icmp ult i32 %s, %s", counter, trips), head, exit)
	g.label(exit)
	g.define(t, "phi %s [ %s.carried, %%%s ]%s", t, counter, latch, early)
}
