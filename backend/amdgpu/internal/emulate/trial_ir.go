package emulate

import (
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
)

// fromIR compares a function of IR with its MIR or assembly, through the calling convention.
func (t *trial) fromIR(s Subject) {
	t.launched = true
	if t.survey.setsMode && t.survey.floats {
		interp.Halt(interp.Unsupported, "arithmetic in a mode that the function sets")
	}
	var c *convention
	if s.After != nil {
		c = t.convention(fn.InfoOf(s.After).PSInputAddr)
		t.descriptor = t.declaredDescriptor(fn.InfoOf(s.After))
	} else {
		c = t.convention(s.Assembly.pixelInputs)
		t.descriptor = t.readDescriptor(s.Assembly)
	}
	t.placeVariables()
	for _, p := range c.params {
		t.inputs = append(t.inputs, input{p.name, p.leaves[0], p.uniform, t.liberties.NewReg()})
	}
	t.draw = func(in *interp.Inputs, memory *interp.Memory) {
		for i := range c.params {
			t.drawArgument(in, &c.params[i], t.inputs[i].values[:len(t.grid.waves[0].lanes)], memory)
			if c.params[i].uniform {
				t.inputs[i].values.Fill(t.inputs[i].values[0])
			}
		}
		t.describeLaunch(memory)
	}
	t.before.build = func(m *machine) func() { return t.buildSource(m, c) }
	t.after.build = func(m *machine) func() { return t.buildCompiled(m, c, s.After) }
	// What the IR lacks is the better reason for not checking, so it is asked for first.
	t.before.idle = append(t.before.idle, t.instantiate(&t.before))
}

func (t *trial) buildSource(m *machine, c *convention) func() {
	f, part := interp.CompileIR(t.fn, t.liberties, source{m}), t.liberties.NewReg()
	return func() {
		w := m.w
		for i, in := range t.inputs {
			copy(f.Params[i], in.values)
		}
		w.Run(f.Entry)
		for _, r := range c.results {
			for i := range w.Lanes {
				part[i] = r.of(m.observed(f.Result[i], c.resultLeaves))
			}
			if !r.mask && !m.isVector(r.at) {
				w.Exec &^= w.Ended()
				part.Fill(w.Uniform(part))
				w.Exec = w.Launched()
			}
			w.Observe(slotName(r.at.slot), part)
		}
		m.observeMode()
	}
}

func (t *trial) buildCompiled(m *machine, c *convention, after *mir.Function) func() {
	var run func(*interp.Wave)
	if after != nil {
		run = compileMIR(m, after, nil).Run
	} else {
		m.enforced = true
		entry := m.assemble(t.listing)
		run = func(w *interp.Wave) { w.Run(entry) }
	}
	m.returns = map[int]bool{}
	for _, r := range c.results {
		m.returns[r.at.slot] = true
	}
	returning, part := &instr{text: func() string { return "the caller" }}, t.liberties.NewReg()
	return func() {
		m.enter()
		for i := range c.params {
			m.pass(&c.params[i], t.inputs[i].values)
		}
		if m.enforced && t.isCallable() {
			m.leaveInFlight(c)
		}
		run(m.w)
		m.current = returning
		for _, r := range c.results {
			home{m: m, at: r.at, width: 32, mask: r.mask}.Read(m.w, part)
			m.w.Observe(slotName(r.at.slot), part)
		}
		m.observeMode()
	}
}

// observed marks the pointers in a value whose addresses the compiler chooses.
func (m *machine) observed(v interp.Value, leaves []interp.Type) interp.Value {
	at := 0
	for _, leaf := range leaves {
		if leaf.Kind == interp.Pointer {
			v = v.Insert(at, interp.Observed(source{m}, v.Slice(at, leaf.Size()), leaf))
		}
		at += leaf.Size()
	}
	return v
}

// hasStores reports whether the function could have an effect, though a round may not have shown it.
func (l *launch) hasStores() bool {
	for _, f := range l.survey.functions {
		for _, in := range f.Instrs() {
			if in.Op == ir.OpStore && in.Args[1].Type().AddrSpace != addrspace.Private ||
				in.Op == ir.OpAtomicRMW || in.Op == ir.OpCmpXchg || strings.Contains(in.IntrinsicName(), "store") {
				return true
			}
		}
	}
	return false
}
