package amdgpu_test

import (
	"fmt"
	"slices"
	"strings"
)

// A program is a function under way, and the functions that it calls.
type program struct {
	*generator
	callees []string
}

// randomProgram returns a function with what clang emits beside arithmetic: calls, more live values than registers,
// copies of memory, atomics, reductions and three-way comparisons.
func randomProgram(seed uint64) string {
	var p program
	text := generate(seed, func(g *generator) {
		p.generator = g
		for range 1 + g.IntN(3) {
			g.steps(g.IntN(3))
			pick(g, p.call, p.call, p.call, p.crowd, p.copyMemory, p.atomic, p.reduction, p.order, g.branch)()
		}
	})
	return strings.Replace(text, "; flags:", strings.Join(p.callees, "")+"; flags:", 1)
}

// callee writes a function that combines its parameters, and returns its name. It may keep them on its stack.
func (p *program) callee(t irType, count int) string {
	name := p.name("@g")
	params := []string{t.String() + " %x0"}
	body := fmt.Sprintf("  %%s0 = freeze %s %%x0\n", t)
	if p.oneIn(2) {
		body = fmt.Sprintf("  %%slot = alloca %s, align %d, addrspace(5)\n", t, pick(p.generator, 16, 64)) +
			fmt.Sprintf("  store volatile %s %%x0, ptr addrspace(5) %%slot\n", t) +
			fmt.Sprintf("  %%s0 = load volatile %s, ptr addrspace(5) %%slot\n", t)
	}
	for i := 1; i < count; i++ {
		params = append(params, fmt.Sprintf("%s %%x%d", t, i))
		body += fmt.Sprintf("  %%s%d = %s %s %%x%[1]d, %%s%[4]d\n", i, p.word("add sub xor"), t, i-1)
	}
	p.callees = append(p.callees, fmt.Sprintf("define %s%s %s(%s) noinline {\n%s  ret %[2]s %%s%[6]d\n}\n",
		pick(p.generator, "", "internal "), t, name, strings.Join(params, ", "), body, count-1))
	return name
}

// call writes a direct call, or one through a pointer that may differ by lane. Many arguments reach the stack.
func (p *program) call() {
	if p.convention != "" && p.convention != "amdgpu_kernel " {
		return // a shader calls by another convention
	}
	t, count := pick(p.generator, i32, i32, i64, i16, i32.times(3)), pick(p.generator, 1, 2, 3, 12, 35)
	target := p.callee(t, count)
	if p.oneIn(3) {
		condition, other := p.compare(i32), p.callee(t, count)
		pointer := p.name("%f")
		p.line("%s = select i1 %s, ptr %s, ptr %s", pointer, condition, target, other)
		target = pointer
	}
	var args []string
	for range count {
		args = append(args, t.String()+" "+p.operand(t))
	}
	p.define(t, "call %s %s(%s)", t, target, strings.Join(args, ", "))
}

// crowd keeps more values alive than there are vector registers.
func (p *program) crowd() {
	t := i32.times(4)
	base := p.argument("ptr addrspace(1)")
	var loaded []string
	for i := range pick(p.generator, 20, 40, 70) {
		address := p.name("%p")
		p.line("%s = getelementptr inbounds i32, ptr addrspace(1) %s, i32 %d", address, base, i%16)
		loaded = append(loaded, p.temp(t, "load volatile %s, ptr addrspace(1) %s, align 4", t, address))
	}
	pick(p.generator, p.call, p.branch, p.integer)()
	sum := p.temp(t, "load volatile %s, ptr addrspace(1) %s, align 4", t, base)
	for _, v := range slices.Backward(loaded) {
		sum = p.temp(t, "sub %s %s, %s", t, v, p.temp(t, "shl %s %s, %s", t, sum, t.splat(1)))
	}
	p.scope = append(p.scope, &value{name: sum, t: t})
}

// spare returns an address behind the bytes that stores use.
func (p *program) spare() string {
	address := p.name("%p")
	p.line("%s = getelementptr i8, ptr addrspace(1) %%out, i32 %d", address, 240)
	return address
}

func (p *program) copyMemory() {
	length := fmt.Sprint(p.IntN(14))
	if p.oneIn(2) {
		length = p.temp(i32, "and i32 %s, 7", p.variable(i32))
	}
	to := p.spare()
	if p.oneIn(3) {
		p.line("call void @llvm.memset.p1.i32(ptr addrspace(1) %s, i8 %s, i32 %s, i1 false)", to,
			p.operand(irType{bits: 8}), length)
		return
	}
	p.line("call void @llvm.%s.p1.p1.i32(ptr addrspace(1) %s, ptr addrspace(1) %s, i32 %s, i1 false)",
		p.word("memcpy memmove"), to, p.argument("ptr addrspace(1)"), length)
}

func (p *program) atomic() {
	t := pick(p.generator, i32, i64, i16, irType{bits: 8})
	p.define(t, "atomicrmw %s ptr addrspace(1) %s, %s %s %s monotonic",
		p.word("add sub and or xor nand xchg min max umin umax"), p.spare(), t, p.operand(t),
		pick(p.generator, "", `syncscope("agent")`))
}

func (p *program) reduction() {
	t := pick(p.generator, i16.times(2), i16.times(4), i32.times(3), i64.times(2))
	p.define(t.times(0), "call %s @llvm.vector.reduce.%s.%s(%s %s)", t.times(0),
		p.word("add mul and or xor smin smax umin umax"), t.suffix(), t, p.variable(t))
}

func (p *program) order() {
	t := pick(p.generator, i32, i64, i16)
	p.define(i32, "call i32 @llvm.%s.i32.%s(%[2]s %s, %[2]s %[4]s)", p.word("scmp ucmp"), t, p.variable(t),
		p.operand(t))
}
