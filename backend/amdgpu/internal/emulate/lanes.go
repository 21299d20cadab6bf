package emulate

import (
	"strings"

	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

func maskValue(width int, set, open uint64) interp.Value {
	return interp.Value{Bits: interp.Word(width, set).Bits, Undef: interp.Word(width, open).Bits}
}

// broadcast gives the running lanes one result.
func broadcast(o *interp.Op, f func(*interp.Wave) interp.Value) interp.Step {
	return func(w *interp.Wave) {
		v := f(w)
		for i := range w.Active() {
			o.Out[0][i] = v
		}
	}
}

func firstOf(w *interp.Wave, r interp.Reg) interp.Value {
	for i := range w.Active() {
		return r[i]
	}
	return r[0]
}

// acrossLanes gives the step of an intrinsic that looks at other lanes, or nil.
func (m *machine) acrossLanes(o *interp.Op, name string) interp.Step {
	ballot := func(of interp.Reg) interp.Step {
		return broadcast(o, func(w *interp.Wave) interp.Value {
			set, open := w.Ballot(of)
			return maskValue(o.Dst[0].Size(), set, open).Unless(o.Dst[0].Size() < m.waveSize)
		})
	}
	switch name {
	case "readfirstlane", "G_AMDGPU_READANYLANE":
		return broadcast(o, func(w *interp.Wave) interp.Value { return firstOf(w, o.In[0]) })
	case "readlane":
		return broadcast(o, func(w *interp.Wave) interp.Value {
			chosen := w.Uniform(o.In[1])
			for i, lane := range w.Active() {
				if uint64(lane) == chosen.Uint()%uint64(m.waveSize) {
					return o.In[0][i].Unless(!chosen.Defined() || chosen.Uint() != uint64(lane))
				}
			}
			return interp.Junk(o.Dst[0].Size())
		})
	case "writelane":
		return func(w *interp.Wave) {
			v, chosen := w.Uniform(o.In[0]), w.Uniform(o.In[1])
			for i, lane := range w.Active() {
				o.Out[0][i] = o.In[2][i]
				if uint64(lane) == chosen.Uint()%uint64(m.waveSize) {
					o.Out[0][i] = v
				}
				o.Out[0][i] = o.Out[0][i].Unless(!chosen.Defined() || chosen.Uint() >= uint64(m.waveSize))
			}
		}
	case "inverse.ballot":
		return func(w *interp.Wave) {
			mask := w.Uniform(o.In[0]).Resize(maxWaveSize)
			for i, lane := range w.Active() {
				o.Out[0][i] = mask.Slice(lane, 1)
			}
		}
	case "set.inactive":
		return func(w *interp.Wave) {
			w.Require(!m.survey.wholeWave || w.Exec == m.allLanes(), "lanes that only whole-wave code switches on")
			copy(o.Out[0], o.In[0])
		}
	case "kill", "wqm.demote":
		return m.kill(o)
	case "ballot":
		return ballot(o.In[0])
	case "G_AMDGPU_COPY_SCC_VCC":
		return broadcast(o, func(w *interp.Wave) interp.Value {
			return w.Uniform(o.In[0]).Extend(o.Dst[0].Size(), false)
		})
	case "icmp", "fcmp":
		test := &interp.Op{Code: op.G_FCMP, Mode: o.Mode, Pred: mir.Predicate(o.Imm(2)), In: o.In[:2], Src: o.Src[:2],
			Out: []interp.Reg{o.NewReg()}, Dst: []interp.Type{interp.Scalar(1)}}
		if name == "icmp" {
			test.Code = op.G_ICMP
		}
		if test.Pred.IsInt() != (name == "icmp") || test.Pred > mir.IntSLE ||
			!test.Pred.IsInt() && test.Pred > mir.FloatTrue {
			return nil
		}
		compare, collect := interp.RuleFor(test.Code).Apply(test), ballot(test.Out[0])
		return func(w *interp.Wave) { compare(w); collect(w) }
	}
	if code := waveReductions[strings.TrimPrefix(name, "wave.reduce.")]; code != op.Invalid {
		return reduction(o, code)
	}
	if step := m.permuteIntrinsic(o, name); step != nil {
		return step
	}
	if m.lanewise {
		return lanewiseControl(o, name)
	}
	switch name {
	case "if.break":
		return broadcast(o, func(w *interp.Wave) interp.Value {
			set, open := w.Ballot(o.In[0])
			before := firstOf(w, o.In[1])
			return maskValue(o.Dst[0].Size(), set|before.Uint(), open|before.Undef.Uint64())
		})
	case "end.cf":
		return func(w *interp.Wave) {
			saved := firstOf(w, o.In[0]).Uint()
			w.Require(o.Call == nil || saved&^w.Launched() == 0, "a saved mask with lanes that never ran")
			w.Exec |= saved & w.Launched()
		}
	}
	return nil
}

var waveReductions = map[string]op.Code{
	"umin": op.G_UMIN, "umax": op.G_UMAX, "min": op.G_SMIN, "max": op.G_SMAX,
	"add": op.G_ADD, "and": op.G_AND, "or": op.G_OR, "xor": op.G_XOR,
}

func reduction(o *interp.Op, code op.Code) interp.Step {
	rule := interp.RuleFor(code)
	return broadcast(o, func(w *interp.Wave) interp.Value {
		e := &interp.Element{Op: o, Width: o.Dst[0].Bits, C: interp.Bool(false)}
		for i := range w.Active() {
			e.B = o.In[0][i]
			if e.A.Width() == 0 {
				e.A = e.B
			} else {
				e.A = rule(e)
			}
		}
		return e.A
	})
}

// kill ends the lanes whose operand is false. A demoted lane would go on as a helper, which only code that looks at
// other lanes could tell.
func (m *machine) kill(o *interp.Op) interp.Step {
	if m.listing == nil || m.fn.CallConv != ir.CallAMDGPUPS {
		return nil
	}
	return func(w *interp.Wave) {
		kept, open := w.Ballot(o.In[0])
		w.Require(open == 0, "a branch on an undefined value")
		w.End(w.Exec &^ kept)
	}
}

// lanewiseControl reads the intrinsics of structured control flow while branches are plain: each lane keeps only
// its own bit of a mask.
func lanewiseControl(o *interp.Op, name string) interp.Step {
	own := func(e *interp.Element, mask interp.Value) interp.Value {
		return mask.Extend(64, false).Slice(e.Lane, 1)
	}
	placed := func(e *interp.Element, set, sure bool) interp.Value {
		return maskValue(64, bit(set)<<e.Lane, bit(!sure)<<e.Lane)
	}
	switch name {
	case "if", "else", "loop":
		return interp.Rule(func(e *interp.Element) interp.Value {
			taken := e.A
			if name != "if" {
				taken = own(e, e.A)
			}
			e.Second = placed(e, taken.Uint() == 0, taken.Defined())
			return taken
		}).Apply(o)
	case "if.break":
		return interp.Rule(func(e *interp.Element) interp.Value {
			before := own(e, e.B)
			return placed(e, e.A.Uint()|before.Uint() != 0, e.A.Defined() && before.Defined()).Slice(0, e.Width)
		}).Apply(o)
	case "end.cf":
		return func(*interp.Wave) {}
	}
	return nil
}
