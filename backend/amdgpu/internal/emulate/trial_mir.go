package emulate

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// watcher pairs up the results of two machine functions: the implicit operands of returns and of S_NOP, in order.
type watcher struct {
	// widths are those of the results before the compilation; a boolean per lane has the width zero.
	widths []int
	after  *mir.Function
	next   int
}

func (v *watcher) watch(p *mirProgram, f *interp.MIRFunction, mi *mir.Instr) interp.Step {
	var steps []interp.Step
	for i := mi.NumExplicit(); i < mi.Len(); i++ {
		o := mi.Operand(i)
		if !o.IsUse() || !o.Reg().IsVirtual() && !o.Reg().IsPhysical() {
			continue
		}
		h := f.Home(o)
		if p.f != v.after {
			v.widths = append(v.widths, h.Width()*int(bit(!p.isMask(o.Reg()))))
		} else {
			v.next++
			if v.next <= len(v.widths) && v.widths[v.next-1] == 0 {
				h = asMask(h)
			}
		}
		steps = append(steps, p.observe(p.name(o.Reg()), h))
	}
	return func(w *interp.Wave) {
		for _, step := range steps {
			step(w)
		}
	}
}

// asMask reads a selected register, which has lost its type, as a boolean per lane.
func asMask(h interp.Home) interp.Home {
	if slots, ok := h.(home); ok && h.Shared() && h.Width() > 1 {
		slots.width, slots.mask = 1, true
		return slots
	}
	return h
}

// result gives the register that an operand defines, as its users would see it.
func (p *mirProgram) result(o *mir.Operand) interp.Home {
	if p.isMask(o.Reg()) {
		return asMask(p.MIRFunction.Home(o))
	}
	return p.MIRFunction.Home(o)
}

func (m *machine) observe(name string, h interp.Home) interp.Step {
	value := m.liberties.NewReg()
	return func(w *interp.Wave) {
		h.Read(w, value)
		w.Observe(name, value)
	}
}

func (p *mirProgram) name(r mir.Reg) string {
	if r.IsPhysical() {
		return "$" + p.f.Target.RegName(r)
	}
	return "%" + cmp.Or(p.f.RegName(r), strconv.Itoa(r.Index()))
}

// fromMIR compares two machine functions. The inputs are the physical registers. The results are memory, implicit
// operands, the physical registers that the first function copies to, and the virtual ones that it defines and
// never uses, if the pass has kept them.
func (t *trial) fromMIR(f, g *mir.Function) {
	v := &watcher{after: g}
	before, after := compileMIR(newMachine(t.launch), f, v.watch), compileMIR(newMachine(t.launch), g, v.watch)
	if v.next != len(v.widths) {
		interp.Halt(interp.Unsupported, "the pass changes the operands of a return")
	}
	counterparts := pairRegisters(f, g)
	var sources, sinks []mir.Reg
	var endBefore, endAfter []interp.Step
	for mi := range f.Instrs() {
		if mi.Op == op.COPY && isInput(mi.Reg(1)) && !slices.Contains(sources, mi.Reg(1)) {
			from := mi.Reg(1)
			in := input{before.name(from), interp.Scalar(isa.Bits(from)), !isa.IsVector(from), t.liberties.NewReg()}
			if to := mi.Reg(0); to.IsVirtual() && f.Type(to).Bits() == in.t.Bits {
				in.t = interp.TypeOfMIR(f.Type(to))
			}
			sources, t.inputs = append(sources, from), append(t.inputs, in)
		}
		if to := mi.Reg; mi.Op == op.COPY && isInput(to(0)) && !slices.Contains(sinks, to(0)) {
			sinks = append(sinks, to(0))
			endBefore = append(endBefore, before.observe(before.name(to(0)), before.MIRFunction.Home(mi.Operand(0))))
			kept := before.MIRFunction.Home(mi.Operand(0)).(home)
			kept.m = after.machine
			endAfter = append(endAfter, after.observe(before.name(to(0)), kept))
		}
		for i := range mi.NumDefs() {
			r := mi.Reg(i)
			if !r.IsVirtual() || f.HasUses(r) || !f.Type(r).IsValid() {
				continue
			}
			if kept, ok := counterparts[r]; ok && g.HasOneDef(kept) && f.Type(r) == g.Type(kept) {
				endBefore = append(endBefore, before.observe(before.name(r), before.result(mi.Operand(i))))
				endAfter = append(endAfter, after.observe(before.name(r), after.result(g.DefOperand(kept))))
			}
		}
	}
	t.draw = func(in *interp.Inputs, _ *interp.Memory) {
		for _, input := range t.inputs {
			in.DrawReg(input.values, input.t, input.uniform)
		}
	}
	// Only one wave is launched, so each side needs one machine.
	t.before.idle = []instance{t.standalone(before, sources, endBefore)}
	t.after.idle = []instance{t.standalone(after, sources, endAfter)}
}

// pairRegisters finds the virtual registers of f in g. A pass keeps the names, and the order of those without one.
func pairRegisters(f, g *mir.Function) map[mir.Reg]mir.Reg {
	byName, pairs := map[string][]mir.Reg{}, map[mir.Reg]mir.Reg{}
	for i := range g.NumRegs() {
		r := target.Virtual(i)
		byName[g.RegName(r)] = append(byName[g.RegName(r)], r)
	}
	for i := range f.NumRegs() {
		r := target.Virtual(i)
		if left := byName[f.RegName(r)]; len(left) > 0 {
			pairs[r], byName[f.RegName(r)] = left[0], left[1:]
		}
	}
	return pairs
}

// isInput reports whether a register may carry a value into or out of a function.
func isInput(r mir.Reg) bool {
	file, _ := isa.Locate(r)
	return r.IsPhysical() && (file != isa.FileSpecial || isa.Overlap(r, isa.VCC))
}

// standalone runs a function on inputs in the registers that it copies from, and then the steps that observe results.
func (t *trial) standalone(p *mirProgram, sources []mir.Reg, end []interp.Step) instance {
	return instance{p.machine, func() {
		p.preset(physical(isa.SCC), interp.Word(32, t.seed&1))
		p.preset(physical(isa.SGPR(32, 1)), interp.Word(32, t.stackRegister()))
		for i, r := range sources {
			p.presetLanes(physical(r), t.inputs[i].values)
		}
		p.Run(p.w)
		for _, step := range end {
			step(p.w)
		}
	}}
}
