package iropt

import (
	"cmp"
	"slices"

	"github.com/litrun/litrun/backend/internal/ir"
)

// Loads, or stores, at neighbouring addresses become one access to a vector. Within a block, those with one base and
// the same variable terms form a chain. A chain is cut where a member cannot move past what lies between, then where
// addresses leave a gap, and last into the longest pieces that the target does at once:
//
//	%a = load i32, ptr %p                %v = load <2 x i32>, ptr %p
//	%b = load i32, ptr %p+4      =>      %a = extractelement %v, 0
//	                                     %b = extractelement %v, 1

// Wide describes an access to a vector.
type Wide struct {
	IsLoad                              bool
	AddrSpace, Bits, ElementBits, Align int
}

// VectorCosts is what the target says about accesses to vectors.
type VectorCosts interface {
	// MaxBits is the widest access to an address space.
	MaxBits(space int) int
	// Serves reports whether an access exists, and is no slower than one for each element.
	Serves(Wide) bool
}

// maxChains bounds the chains of a kind that an access is compared with; maxCrossed, what a chain may move past.
const (
	maxChains  = 64
	maxCrossed = 256
)

type member struct {
	*ir.Instr
	// order counts the block's instructions that touch memory; offset is from the chain's first member.
	order         int
	offset, bytes int64
}

type chain struct {
	start   ir.Address
	members []member
}

type vectorizer struct {
	Effects
	costs    VectorCosts
	touching []Access
	// replaced is nil until something is.
	replaced *ir.Table[ir.Value]
}

// Vectorize joins neighbouring loads, and neighbouring stores.
func Vectorize(f *ir.Function, e Effects, costs VectorCosts) {
	v := &vectorizer{Effects: e, costs: costs}
	for _, b := range f.Blocks {
		if !hasPair(b) {
			continue
		}
		v.touching = v.touching[:0]
		for _, in := range b.Instrs {
			if !in.Op.In(computing) && (e.MayRead(in) || e.MayWrite(in)) {
				v.touching = append(v.touching, Access{Instr: in})
			}
		}
		for _, c := range v.chains() {
			if len(c.members) == 1 {
				continue
			}
			for _, movable := range v.cutAtClobbers(c.members) {
				slices.SortStableFunc(movable, func(a, b member) int { return cmp.Compare(a.offset, b.offset) })
				v.cutAndJoin(movable)
			}
		}
	}
	if v.replaced != nil {
		f.ReplaceAll(v.replaced)
		RemoveDead(f, e)
	}
}

// hasPair reports whether a block has two loads, or two stores.
func hasPair(b *ir.Block) bool {
	var seen ir.Opcodes
	for _, in := range b.Instrs {
		if in.Op.In(seen) {
			return true
		}
		seen |= in.Op.Only() & (1<<ir.OpLoad | 1<<ir.OpStore)
	}
	return false
}

func (v *vectorizer) chains() (all []*chain) {
	type kind struct {
		op          ir.Opcode
		base        ir.Value
		elementBits int
	}
	open := map[kind][]*chain{}
	for order := range v.touching {
		in := v.touching[order].Instr
		if in.Op == ir.OpCall && in.IntrinsicName() == "" {
			clear(open) // it may not return, and what follows may not be there to load
		}
		if in.Op != ir.OpLoad && in.Op != ir.OpStore || in.Flags.Has(ir.Volatile) || in.Ordering != ir.NotAtomic {
			continue
		}
		pointer, t := in.Access()
		if t.IsAggregate() || t.IsVector() && t.Elem.IsPointer() || v.Layout.NonIntegral(t.AddrSpace) && t.IsPointer() {
			continue
		}
		k, bits := kind{op: in.Op, elementBits: v.Layout.Bits(t.Scalar())}, v.Layout.Bits(t)
		if k.elementBits%8 != 0 || k.elementBits&(k.elementBits-1) != 0 ||
			2*bits > v.costs.MaxBits(pointer.Type().AddrSpace) {
			continue
		}
		address := v.AddressOf(v.PlaceOf(&v.touching[order]))
		k.base = address.Base
		alike := open[k]
		recent := alike[max(len(alike)-maxChains, 0):]
		var c *chain
		if i := slices.IndexFunc(recent, func(c *chain) bool { return address.HasTermsOf(&c.start) }); i >= 0 {
			c = recent[i]
		} else {
			c = &chain{start: *address}
			open[k], all = append(alike, c), append(all, c)
		}
		c.members = append(c.members, member{
			Instr: in, order: order, offset: address.Offset - c.start.Offset, bytes: int64(bits / 8),
		})
	}
	return all
}

// cutAtClobbers cuts a chain so that the loads of each part can move up to its first, or the stores down to its last.
func (v *vectorizer) cutAtClobbers(members []member) (parts [][]member) {
	if members[0].Op == ir.OpStore {
		slices.Reverse(members)
	}
	start := 0
	for i := 1; i <= len(members); i++ {
		if i == len(members) || !v.canReach(members[i], members[start].order) {
			parts = append(parts, members[start:i])
			start = i
		}
	}
	return parts
}

func (v *vectorizer) canReach(m member, order int) bool {
	own, crossed := &v.touching[m.order], v.touching[min(m.order, order):max(m.order, order)+1]
	switch {
	case len(crossed) > maxCrossed:
		return m.Op == ir.OpLoad && v.IsUnchanging(m.Instr)
	case m.Op == ir.OpLoad:
		return !v.Clobbered(own, crossed)
	}
	for i := range crossed {
		a := &crossed[i]
		if a != own && (a.Ordering > ir.Monotonic || v.Touches(a, v.PlaceOf(own))) &&
			(a.Op != ir.OpLoad || !v.IsUnchanging(a.Instr)) {
			return false
		}
	}
	return true
}

// cutAndJoin takes members in the order of their addresses.
func (v *vectorizer) cutAndJoin(members []member) {
	for len(members) > 1 {
		first := members[0]
		pointer, t := first.Access()
		wide := Wide{
			IsLoad: first.Op == ir.OpLoad, AddrSpace: pointer.Type().AddrSpace,
			ElementBits: v.Layout.Bits(t.Scalar()), Align: first.Align,
		}
		best, end := 1, first.offset+first.bytes
		for n := 1; n < len(members) && members[n].offset == end; n++ {
			end += members[n].bytes
			wide.Bits = 8 * int(end-first.offset)
			if wide.Bits > v.costs.MaxBits(wide.AddrSpace) {
				break
			}
			if v.costs.Serves(wide) {
				best = n + 1
			}
		}
		if best > 1 {
			v.join(members[:best])
		}
		members = members[best:]
	}
}

func (v *vectorizer) join(members []member) {
	byOrder := func(a, b member) int { return a.order - b.order }
	first, at := members[0], slices.MaxFunc(members, byOrder)
	if first.Op == ir.OpLoad {
		at = slices.MinFunc(members, byOrder)
	}
	b := ir.Before(at.Instr)
	if v.replaced == nil {
		v.replaced = ir.NewTable[ir.Value](b.Block.Func)
	}
	pointer, t := first.Access()
	element := t.Scalar()
	lanes := 0
	metadata := first.Metadata
	for _, m := range members {
		_, own := m.Access()
		if !own.Scalar().IsFloat() {
			element = b.IntType(v.Layout.Bits(own.Scalar()))
		}
		lanes += max(own.Len, 1)
		metadata = metadata.SharedWith(m.Metadata)
	}
	metadata = slices.DeleteFunc(metadata, func(a ir.Attachment) bool { return a.Kind == "range" })
	whole := b.VectorType(lanes, element)
	if first.Op == ir.OpStore {
		v.joinStores(b, members, whole).Metadata = metadata
		return
	}
	if !v.raise(pointer, at.Instr) {
		pointer = b.Offset(at.Args[0], b.Int(b.IndexType(pointer.Type()), first.offset-at.offset))
	}
	load := b.Load(whole, pointer, first.Align)
	load.Metadata = metadata
	lanes = 0
	for _, m := range members {
		var part ir.Value
		if m.Ty.IsVector() {
			shuffle := b.Op(ir.OpShuffleVector, b.VectorType(m.Ty.Len, element), load, b.Poison(whole))
			for i := range m.Ty.Len {
				shuffle.Indices = append(shuffle.Indices, lanes+i)
			}
			part = shuffle
		} else {
			part = b.Lane(load, lanes)
		}
		m.Block.Func.GiveName(part.(*ir.Instr), m.Name)
		lanes += max(m.Ty.Len, 1)
		v.replaced.Set(m.Instr, b.Reinterpret(m.Ty, part))
	}
}

func (v *vectorizer) joinStores(b *ir.Builder, members []member, whole *ir.Type) *ir.Instr {
	var vector ir.Value = b.Poison(whole)
	lanes := 0
	for _, m := range members {
		for i := range max(m.Args[0].Type().Len, 1) {
			element := m.Args[0]
			if element.Type().IsVector() {
				element = b.Lane(element, i)
			}
			vector = b.WithLane(vector, b.Reinterpret(whole.Elem, element), lanes)
			lanes++
		}
		v.replaced.Set(m.Instr, b.Poison(whole))
	}
	store := b.Store(vector, members[0].Args[1], members[0].Align)
	// The stores have moved, so other chains must find them in their new place.
	for _, m := range members {
		v.touching[m.order] = Access{Instr: store}
	}
	return store
}

// raise moves the computation of a value before an instruction, and reports whether it is there now.
func (v *vectorizer) raise(value ir.Value, before *ir.Instr) bool {
	in, _ := value.(*ir.Instr)
	if in == nil || in.Block != before.Block ||
		slices.Index(in.Block.Instrs, in) < slices.Index(in.Block.Instrs, before) {
		return true
	}
	if !v.IsMovable(in) || mayTrap(in) ||
		slices.ContainsFunc(in.Args, func(arg ir.Value) bool { return !v.raise(arg, before) }) {
		return false
	}
	in.Remove()
	ir.Before(before).Add(in)
	return true
}
