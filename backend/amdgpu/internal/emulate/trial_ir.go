package emulate

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/internal/interp"
)

// fromIR compares a function of IR with its MIR or assembly, through the calling convention.
func (t *trial) fromIR(s Subject) {
	t.launched = !t.isShader()
	var c *convention
	if s.After != nil {
		c = t.convention(fn.InfoOf(s.After).PSInputAddr)
	} else {
		c = t.convention(s.Assembly.pixelInputs)
	}
	source := interp.CompileIR(t.fn, t.liberties, &source{machine: t.before})
	var program *interp.Program
	var at places
	if s.After != nil {
		program, at = &compileMIR(t.after, s.After, nil).Program, declaredPlaces(fn.InfoOf(s.After))
	} else {
		program, at = t.after.assemble(s.Assembly), t.kernelPlaces(s.Assembly.settings)
	}
	if t.isCallable() {
		at = t.callablePlaces()
	} else if t.isShader() {
		at = places{}
	}
	t.after.returns = map[int]bool{}
	for _, r := range c.results {
		t.after.returns[r.at.slot] = true
	}
	t.draw = func(in *interp.Inputs) (inputs []input) {
		t.after.enter(&at)
		for i := range c.params {
			p := &c.params[i]
			*source.Params[i] = *p.draw(in)
			t.after.pass(p, source.Params[i])
			inputs = append(inputs, input{p.name, p.leaves[0], source.Params[i]})
		}
		if t.after.enforced && t.isCallable() {
			t.after.leaveInFlight(c)
		}
		return inputs
	}
	t.runBefore = func(limit int) {
		w := t.before.w
		w.Run(&source.Program, limit)
		for _, r := range c.results {
			var part interp.Reg
			for i := range w.Lanes {
				part[i] = r.of(source.Result[i])
			}
			if !r.mask && !t.after.isVector(r.at) {
				part.Fill(w.Uniform(&part))
			}
			w.Observe(slotName(r.at.slot), &part)
		}
	}
	returning := &instr{text: func() string { return "the caller" }}
	t.runAfter = func(limit int) {
		w := t.after.w
		w.Run(program, limit)
		t.after.current = returning
		for _, r := range c.results {
			var part interp.Reg
			home{m: t.after, at: r.at, width: 32, mask: r.mask}.Read(w, &part)
			w.Observe(slotName(r.at.slot), &part)
		}
	}
}
