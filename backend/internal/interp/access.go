package interp

import (
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// maxTransfer bounds the bytes of a memcpy or memset; a longer one is an input that takes too long.
const maxTransfer = 1 << 12

// atomicRules give the new contents of memory from the old, A, and the operand, B.
var atomicRules = map[op.Code]Rule{
	op.G_ATOMICRMW_XCHG: func(e *Element) Value { return e.B },
	op.G_ATOMICRMW_NAND: func(e *Element) Value { return not(and(e.A, e.B)) },
	op.G_ATOMICRMW_ADD:  RuleFor(op.G_ADD), op.G_ATOMICRMW_SUB: RuleFor(op.G_SUB),
	op.G_ATOMICRMW_AND: RuleFor(op.G_AND), op.G_ATOMICRMW_OR: RuleFor(op.G_OR), op.G_ATOMICRMW_XOR: RuleFor(op.G_XOR),
	op.G_ATOMICRMW_MAX: RuleFor(op.G_SMAX), op.G_ATOMICRMW_MIN: RuleFor(op.G_SMIN),
	op.G_ATOMICRMW_UMAX: RuleFor(op.G_UMAX), op.G_ATOMICRMW_UMIN: RuleFor(op.G_UMIN),
	op.G_ATOMICRMW_FADD: RuleFor(op.G_FADD), op.G_ATOMICRMW_FSUB: RuleFor(op.G_FSUB),
	op.G_ATOMICRMW_FMAX: RuleFor(op.G_FMAXNUM), op.G_ATOMICRMW_FMIN: RuleFor(op.G_FMINNUM),
	op.G_ATOMICRMW_FMAXIMUM: RuleFor(op.G_FMAXIMUM), op.G_ATOMICRMW_FMINIMUM: RuleFor(op.G_FMINIMUM),
	op.G_ATOMICRMW_USUB_SAT: RuleFor(op.G_USUBSAT),
	op.G_ATOMICRMW_UINC_WRAP: Whole(func(old, x, _ number) number {
		if old.ULess(x) {
			return old.Plus(1)
		}
		return old.Xor(old)
	}),
	op.G_ATOMICRMW_UDEC_WRAP: Whole(func(old, x, _ number) number {
		if old.IsZero() || x.ULess(old) {
			return x
		}
		return old.Plus(-1)
	}),
	op.G_ATOMICRMW_USUB_COND: Whole(func(old, x, _ number) number {
		if old.ULess(x) {
			return old
		}
		return old.Sub(x)
	}),
	op.G_ATOMIC_CMPXCHG: exchangeIfEqual, op.G_ATOMIC_CMPXCHG_WITH_SUCCESS: exchangeIfEqual,
}

func exchangeIfEqual(e *Element) Value {
	v := e.A
	if e.A.Bits.Eq(e.B.Bits) {
		v = e.C
	}
	return v.Unless(!e.A.Defined() || !e.B.Defined())
}

// Locator gives the address that a lane accesses, by its place in a Reg and its number, and whether the program may.
type Locator func(place, lane int) (Address, bool)

// Through locates by a pointer operand.
func (o *Op) Through(target Target, operand int) Locator {
	return func(i, lane int) (Address, bool) {
		p := o.In[operand][i]
		return target.Resolve(o.Src[operand].Space, p.Uint(), lane, (o.Accessed.Size()+7)/8),
			p.Defined() && p.Uint()%uint64(max(o.Align, 1)) == 0
	}
}

// Load gives the step that reads o.Accessed into the result.
func (o *Op) Load(at Locator) Step {
	t := o.Dst[0]
	return func(w *Wave) {
		for i, lane := range w.Active() {
			a, ok := at(i, lane)
			v := w.Load(lane, a, o.Accessed, o.Site.Atomic)
			ok = ok && o.inRange(v)
			if o.Accessed.Size() == t.Size() {
				o.Out[0][i] = v.PoisonIf(!ok)
				continue
			}
			count := 1
			if o.Accessed.Count == t.Count {
				count = t.Count
			}
			parts := make([]Value, count)
			from := v.Width() / count
			to := t.Size() / count
			for k := range parts {
				parts[k] = v.Slice(k*from, from)
				if o.Code == op.G_LOAD {
					parts[k] = parts[k].Resize(to)
				} else {
					parts[k] = parts[k].Extend(to, o.Code == op.G_SEXTLOAD)
				}
			}
			o.Out[0][i] = Concat(parts...).PoisonIf(!ok)
		}
	}
}

func (o *Op) inRange(v Value) bool {
	for at := 0; len(o.Ranges) > 0 && at < v.Width(); at += o.Ranges[0].Width() {
		x, inside := v.Slice(at, o.Ranges[0].Width()).Bits, false
		for i := 0; i < len(o.Ranges); i += 2 {
			low, high := o.Ranges[i].Bits, o.Ranges[i+1].Bits
			inside = inside || x.Sub(low).ULess(high.Sub(low))
		}
		if !inside {
			return false
		}
	}
	return true
}

// Store gives the step that writes the first input as o.Accessed.
func (o *Op) Store(at Locator) Step {
	t, to := o.Src[0], o.Accessed
	return func(w *Wave) {
		w.BeginStore(o.Site)
		for i, lane := range w.Active() {
			a, ok := at(i, lane)
			w.Require(ok, "a store to an undefined or misaligned address")
			if o.Volatile && w.Memory.stored(a) == nil {
				w.Memory.volatile[a] = true
			}
			v := o.In[0][i]
			if t.Count > 1 && to.Count == t.Count && to.Bits < t.Bits {
				parts := make([]Value, t.Count)
				for k := range parts {
					parts[k] = v.Slice(k*t.Bits, to.Bits)
				}
				v = Concat(parts...)
			}
			w.Store(lane, a, v.Resize(to.Size()))
		}
	}
}

// Updater reads, modifies and writes memory for one lane at a time.
type Updater struct {
	t        Type
	commutes bool
	compute  Step
	operands [3]Reg
	updated  Reg
	one      Wave
}

// NewUpdater gives the updater for an atomic instruction, or nil if there is no such one.
func NewUpdater(code op.Code, t Type) *Updater {
	rule := atomicRules[code]
	if rule == nil {
		return nil
	}
	u := &Updater{t: t, updated: make(Reg, 1), one: Wave{Lanes: []int{0}, Exec: 1}}
	// Memory may flush denormals, and a compiler may add up the lanes' operands before it goes there.
	inner := &Op{Code: code, Mode: Mode{FlushSingle: true, FlushOthers: true}, Out: []Reg{u.updated}, Dst: []Type{t}}
	if code == op.G_ATOMICRMW_FADD || code == op.G_ATOMICRMW_FSUB {
		inner.Flags = mir.Reassoc
	}
	for i := range u.operands {
		u.operands[i] = Reg{Word(t.Size(), 0)}
		inner.input(u.operands[i], t)
	}
	u.compute, u.commutes = rule.Apply(inner), code == op.G_ATOMICRMW_ADD || code == op.G_ATOMICRMW_SUB
	return u
}

// Update gives the old contents. It must follow BeginStore. Lanes take their turns in order, so there is no race.
func (u *Updater) Update(w *Wave, lane int, a Address, operands ...Value) Value {
	unordered := w.overtakes(a, w.Memory.stores[len(w.Memory.stores)-1].Site, w.Exec)
	old := w.Load(lane, a, u.t, true)
	u.operands[0][0] = old
	for i, v := range operands {
		u.operands[i+1][0] = v
	}
	u.compute(&u.one)
	w.store(lane, a, u.updated[0].Unless(unordered && !u.commutes), true)
	return old.Unless(unordered)
}

// Atomic gives the step of the read-modify-write with the code and the operands, or nil if there is no such one.
func (o *Op) Atomic(code op.Code, at Locator, t Type, operands ...Reg) Step {
	u, values := NewUpdater(code, t), make([]Value, len(operands))
	if u == nil {
		return nil
	}
	o.Accessed, o.Site.Atomic = t, true
	return func(w *Wave) {
		w.BeginStore(o.Site)
		for i, lane := range w.Active() {
			a, ok := at(i, lane)
			w.Require(ok, "an atomic operation on an undefined or misaligned address")
			for k, r := range operands {
				values[k] = r[i]
			}
			old := u.Update(w, lane, a, values...)
			if len(o.Out) > 0 {
				o.Out[0][i] = old
			}
			if len(o.Out) > 1 {
				o.Out[1][i] = Bool(old.Bits.Eq(values[0].Bits)).Unless(!old.Defined() || !values[0].Defined())
			}
		}
	}
}

func transfer(o *Op, target Target) Step {
	return func(w *Wave) {
		data := make([][]Value, len(w.Lanes))
		for i, lane := range w.Active() {
			size := o.In[2][i]
			if size.Uint() > maxTransfer {
				Halt(Endless, "it does not end in time")
			}
			w.Steps += int(size.Uint()) / len(w.Lanes)
			w.Require(size.Defined() && o.In[0][i].Defined(), "a transfer with undefined operands")
			for k := range size.Uint() {
				v := o.In[1][i]
				if o.Code != op.G_MEMSET {
					v = w.Load(lane, target.Resolve(o.Src[1].Space, v.Uint()+k, lane, 1), Scalar(8), false).
						Unless(!v.Defined())
				}
				data[i] = append(data[i], v.Resize(8))
			}
		}
		w.BeginStore(o.Site)
		for i, lane := range w.Active() {
			for k, v := range data[i] {
				w.Store(lane, target.Resolve(o.Src[0].Space, o.In[0][i].Uint()+uint64(k), lane, 1), v)
			}
		}
	}
}

// access gives the step of an instruction that touches memory, or nil.
func access(o *Op, target Target) Step {
	switch o.Code {
	case op.G_LOAD, op.G_SEXTLOAD, op.G_ZEXTLOAD:
		return o.Load(o.Through(target, 0))
	case op.G_STORE:
		return o.Store(o.Through(target, 1))
	case op.G_MEMCPY, op.G_MEMCPY_INLINE, op.G_MEMMOVE, op.G_MEMSET:
		return transfer(o, target)
	case op.G_PREFETCH:
		return func(*Wave) {}
	}
	if atomicRules[o.Code] == nil {
		return nil
	}
	return o.Atomic(o.Code, o.Through(target, 0), o.Src[1], o.In[1:]...)
}
