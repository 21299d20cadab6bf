package interp

import (
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// maxDepth bounds recursion.
const maxDepth = 64

// callees holds the functions that a program calls. One that is under way cannot serve another call, as it has its
// own registers.
type callees struct {
	idle  map[*ir.Function][]*IRFunction
	depth int
}

// call emits a call to anything but an intrinsic. Lanes that call different functions take turns.
func (b *irBuilder) call(in *ir.Instr) {
	o := b.operation(op.Invalid, in, in.CallArgs(), false)
	if _, isAsm := in.Callee().(*ir.InlineAsm); isAsm {
		o.Name = InlineAsm
		b.emit(o, in)
		return
	}
	if in.Call.Sig.VarArg {
		Halt(Unsupported, "a call with variable arguments")
	}
	callee := b.reg(in.Callee())
	b.add(func(w *Wave) {
		exec := w.Exec
		for left := exec; left != 0; {
			var address, same uint64
			w.Exec = left
			for i, lane := range w.Active() {
				w.Require(callee[i].Defined() && callee[i].Uint() != 0, "a call to an undefined address")
				if same == 0 || callee[i].Uint() == address {
					address, same = callee[i].Uint(), same|1<<lane
				}
			}
			w.Exec, left = same, left&^same
			if fn := b.target.Definition(address); fn != nil {
				b.enter(w, fn, o)
			} else {
				b.target.External(o, address)
			}
		}
		w.Exec = exec &^ w.ended
		w.End(0)
	})
}

func (b *irBuilder) enter(w *Wave, fn *ir.Function, o *Op) {
	c := b.callees
	w.Require(fn.Sig == o.Call.Call.Sig && fn.CallConv == o.Call.Call.CallConv, "a call that does not fit its callee")
	if c.depth == maxDepth {
		Halt(Endless, "it does not end in time")
	}
	var f *IRFunction
	if n := len(c.idle[fn]); n > 0 {
		f, c.idle[fn] = c.idle[fn][n-1], c.idle[fn][:n-1]
	} else {
		f = compileIR(fn, b.mode, b.target, c)
	}
	c.depth++
	defer func() {
		c.depth--
		c.idle[fn] = append(c.idle[fn], f)
	}()
	for k, p := range fn.Params {
		move(f.Params[k], o.In[k])(w)
		if a, byValue := p.Attrs.Get("byval"); byValue {
			size := b.layout.AllocSize(a.Type)
			f.Params[k].Fill(Word(o.Src[k].Size(), b.target.Allocate(size)))
			copying := &Op{
				Code: op.G_MEMCPY, Mode: b.mode, Site: o.Site,
				In:  []Reg{f.Params[k], o.In[k], b.number(size)},
				Src: []Type{o.Src[k], o.Src[k], Scalar(64)},
			}
			transfer(copying, b.target)(w)
		}
	}
	w.call(f.Entry)
	if f.Result != nil {
		move(o.Out[0], f.Result)(w)
	}
}
