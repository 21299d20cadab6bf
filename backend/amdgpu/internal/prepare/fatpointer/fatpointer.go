// Package fatpointer is the pass amdgpu-lower-buffer-fat-pointers.
//
// A pointer of address space 7 is a buffer resource and a 32-bit offset. Each such value is split into those two;
// arithmetic works on the offset, and accesses become the raw buffer intrinsics. Where the value must be whole it is a
// struct of the two, or in memory a 160-bit integer with the offset in its low bits.
//
// Blocks are taken in reverse post-order, so only a phi can name a value that is not split yet. Phis get their inputs
// at the end, and one that merges a single resource with itself is dropped: that keeps the resource in scalar
// registers.
package fatpointer

import (
	"cmp"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
)

const offsetBits, resourceBits = 32, 128

// parts are a fat pointer, or a vector of them.
type parts struct{ resource, offset ir.Value }

type lowering struct {
	*ir.Builder
	split    map[ir.Value]parts
	replaced map[ir.Value]ir.Value
	// phis are the original ones of fat pointers.
	phis []*ir.Instr
}

func isFat(t *ir.Type) bool {
	return t.Scalar().IsPointer() && t.Scalar().AddrSpace == addrspace.BufferFat
}

// holdsFat reports whether the type is or contains a fat pointer.
func holdsFat(t *ir.Type) bool {
	switch t.Kind {
	case ir.StructKind:
		return slices.ContainsFunc(t.Fields, holdsFat)
	case ir.ArrayKind:
		return holdsFat(t.Elem)
	}
	return isFat(t)
}

// Touches reports whether an instruction takes or gives a fat pointer.
func Touches(in *ir.Instr) bool {
	return holdsFat(in.Ty) || slices.ContainsFunc(in.Args, func(v ir.Value) bool { return holdsFat(v.Type()) })
}

// Lower is the pass.
func Lower(f *fn.Func) {
	source := f.IR
	if !f.Module.MayPointInto(addrspace.BufferFat) {
		return
	}
	involved := slices.ContainsFunc(source.Sig.Fields, holdsFat)
	for _, block := range source.Blocks {
		involved = involved || slices.ContainsFunc(block.Instrs, Touches)
	}
	if !involved {
		return
	}
	l := &lowering{split: map[ir.Value]parts{}, replaced: map[ir.Value]ir.Value{}}
	for _, n := range source.Graph().ReversePostOrder() {
		block := source.Blocks[n]
		old := block.Instrs
		block.Instrs, l.Builder = nil, ir.AtEnd(block)
		// A kernel's are loaded by now, and their layout in its segment must not change.
		if n == 0 && !fn.IsKernel(source.CallConv) {
			l.parameters(source)
		}
		for _, in := range old {
			l.instr(in)
		}
	}
	l.finishPhis()
	source.Replace(l.replaced)
	removeUnusedMembers(source)
}

// mapType gives a type with what convert makes of each fat pointer in it.
func (l *lowering) mapType(t *ir.Type, convert func(*ir.Type) *ir.Type) *ir.Type {
	switch {
	case !holdsFat(t):
		return t
	case t.Kind == ir.ArrayKind:
		return l.ArrayType(t.Len, l.mapType(t.Elem, convert))
	case t.Kind == ir.StructKind:
		fields := make([]*ir.Type, len(t.Fields))
		for i, field := range t.Fields {
			fields[i] = l.mapType(field, convert)
		}
		return l.StructType(t.Packed, fields...)
	}
	return convert(t)
}

func (l *lowering) resourceType(t *ir.Type) *ir.Type {
	return l.WithScalar(t, l.PointerType(addrspace.BufferResource))
}

func (l *lowering) pairType(t *ir.Type) *ir.Type {
	return l.StructType(false, l.resourceType(t), l.WithScalar(t, ir.I32))
}

func (l *lowering) signature(sig *ir.Type) *ir.Type {
	params := make([]*ir.Type, len(sig.Fields))
	for i, t := range sig.Fields {
		params[i] = l.mapType(t, l.pairType)
	}
	return l.FuncType(l.mapType(sig.Elem, l.pairType), params, sig.VarArg)
}

// placing keeps those attributes of a parameter or result that say where it travels. The others describe a pointer.
func placing(attrs ir.Attrs) ir.Attrs {
	return slices.DeleteFunc(slices.Clone(attrs), func(a ir.Attr) bool { return a.Name != "inreg" })
}

func (l *lowering) parameters(f *ir.Function) {
	if isFat(f.Sig.Elem) {
		f.ResultAttrs = placing(f.ResultAttrs)
	}
	f.Sig = l.signature(f.Sig)
	for i, old := range f.Params {
		if !holdsFat(old.Ty) {
			continue
		}
		f.Params[i] = &ir.Param{Local: old.Local, Ty: f.Sig.Fields[i], Index: i, Attrs: placing(old.Attrs), Func: f}
		l.define(old, f.Params[i])
	}
}

// define makes a value, in which fat pointers are structs, stand for an original one.
func (l *lowering) define(old, whole ir.Value) {
	if isFat(old.Type()) {
		l.split[old] = parts{l.Member(whole, 0), l.Member(whole, 1)}
	} else {
		l.replaced[old] = whole
	}
}

// whole gives an original value with structs for its fat pointers.
func (l *lowering) whole(v ir.Value) ir.Value {
	t := l.mapType(v.Type(), l.pairType)
	c, constant := v.(*ir.Const)
	switch {
	case isFat(v.Type()):
		return l.pair(l.partsOf(v))
	case !constant || t == c.Ty:
		return cmp.Or(l.replaced[v], v)
	case c.IsUndef():
		return l.Poison(t)
	}
	var built ir.Value = l.Poison(t)
	for i := range t.NumElems() {
		built = l.WithMember(built, l.whole(l.Elem(c, i)), i)
	}
	return built
}

// pair joins the parts, if it can by changing the struct that the resource was taken from.
func (l *lowering) pair(p parts) ir.Value {
	t := l.pairType(p.offset.Type())
	_, fixedResource := p.resource.(*ir.Const)
	if _, fixedOffset := p.offset.(*ir.Const); fixedResource && fixedOffset {
		return l.Aggregate(t, []ir.Value{p.resource, p.offset})
	}
	member, _ := p.resource.(*ir.Instr)
	if member != nil && member.Op == ir.OpExtractValue && member.Args[0].Type() == t {
		return l.WithMember(member.Args[0], p.offset, 1)
	}
	return l.WithMember(l.WithMember(l.Poison(t), p.resource, 0), p.offset, 1)
}

func (l *lowering) partsOf(v ir.Value) parts {
	c, constant := v.(*ir.Const)
	resource, offset := l.resourceType(v.Type()), l.WithScalar(v.Type(), ir.I32)
	switch p, found := l.split[v]; {
	case found:
		return p
	case !constant:
		mir.Refusef("a buffer fat pointer that is a global variable, or a kernel argument that is not loaded")
	case c.IsUndef():
		return parts{l.Poison(resource), l.Poison(offset)}
	case c.IsZero():
		return parts{l.Zero(resource), l.Zero(offset)}
	case c.Kind == ir.ConstExpr:
		return l.pointer(c.Expr)
	}
	built := parts{l.Poison(resource), l.Poison(offset)}
	for i := range c.Ty.Len {
		lane := l.partsOf(l.Elem(c, i))
		built = parts{l.WithLane(built.resource, lane.resource, i), l.WithLane(built.offset, lane.offset, i)}
	}
	return built
}

// like adds a copy of an instruction with another type and other operands.
func (l *lowering) like(in *ir.Instr, t *ir.Type, args ...ir.Value) *ir.Instr {
	return l.Add(&ir.Instr{
		Op: in.Op, Pred: in.Pred, Flags: in.Flags, Ty: t, Args: args, Blocks: slices.Clone(in.Blocks),
		Indices: in.Indices, Metadata: in.Metadata,
	})
}

func (l *lowering) instr(in *ir.Instr) {
	switch {
	case !Touches(in):
		l.Add(in)
	case in.Op == ir.OpPhi:
		l.phi(in)
	case in.Op == ir.OpLoad || in.Op == ir.OpStore || in.Op == ir.OpAtomicRMW || in.Op == ir.OpCmpXchg:
		l.access(in)
	case in.Op == ir.OpICmp:
		l.replaced[in] = l.compare(in)
	case in.Op == ir.OpPtrToInt:
		l.replaced[in] = l.toInteger(l.partsOf(in.Args[0]), in.Ty)
	case in.IntrinsicIs("amdgcn.load.to.lds"):
		p, args := l.partsOf(in.Args[0]), in.Args
		l.Call("llvm.amdgcn.raw.ptr.buffer.load.lds", ir.Void, p.resource, args[1], args[2], p.offset, l.Zero(ir.I32),
			args[3], args[4]).Metadata = in.Metadata
	case in.Op == ir.OpRet, in.Op == ir.OpExtractValue, in.Op == ir.OpInsertValue,
		in.Op == ir.OpCall && in.IntrinsicName() == "",
		!isFat(in.Ty) && (in.Op == ir.OpSelect || in.Op == ir.OpFreeze):
		l.passWhole(in)
	default:
		l.split[in] = l.pointer(in)
	}
}

// passWhole rebuilds an instruction that only hands fat pointers on.
func (l *lowering) passWhole(in *ir.Instr) {
	args := make([]ir.Value, len(in.Args))
	for i, arg := range in.Args {
		args[i] = l.whole(arg)
	}
	twin := l.like(in, l.mapType(in.Ty, l.pairType), args...)
	if in.Call != nil {
		call := *in.Call
		call.Sig = l.signature(call.Sig)
		twin.Call = &call
	}
	l.define(in, twin)
}

// pointer splits the result of an instruction or a constant expression.
func (l *lowering) pointer(in *ir.Instr) parts {
	resource, offset := l.resourceType(in.Ty), l.WithScalar(in.Ty, ir.I32)
	switch {
	case !isFat(in.Ty):
	case in.Op == ir.OpGetElementPtr:
		return l.elementPointer(in)
	case in.Op == ir.OpIntToPtr:
		return l.fromInteger(in.Args[0])
	case in.Op == ir.OpAddrSpaceCast && in.Args[0].Type() == resource:
		return parts{in.Args[0], l.Zero(offset)}
	case in.Op == ir.OpAddrSpaceCast && ir.IsUndef(in.Args[0]):
		return l.partsOf(l.Poison(in.Ty))
	case in.Op == ir.OpAddrSpaceCast && in.Args[0] == l.Zero(in.Args[0].Type()):
		return l.partsOf(l.Zero(in.Ty))
	case in.IntrinsicIs("amdgcn.make.buffer.rsrc"):
		name := "llvm.amdgcn.make.buffer.rsrc." + resource.Mangled() + "." + in.Args[0].Type().Mangled()
		made := l.Call(name, resource, in.CallArgs()...)
		made.Name = in.Name
		return parts{made, l.Zero(offset)}
	case in.IntrinsicIs("ptrmask"):
		p := l.partsOf(in.Args[0])
		return parts{p.resource, l.Binary(ir.OpAnd, p.offset, in.Args[1])}
	case in.Op == ir.OpBitCast, in.IntrinsicIs("launder.invariant.group"), in.IntrinsicIs("strip.invariant.group"):
		return l.partsOf(in.Args[0])
	case in.Op == ir.OpSelect, in.Op == ir.OpFreeze, in.Op >= ir.OpExtractElement && in.Op <= ir.OpShuffleVector:
		resources, offsets := slices.Clone(in.Args), slices.Clone(in.Args)
		for i, arg := range in.Args {
			if isFat(arg.Type()) {
				p := l.partsOf(arg)
				resources[i], offsets[i] = p.resource, p.offset
			}
		}
		if in.Op == ir.OpSelect {
			return parts{l.choose(in, resources[1], resources[2]), l.like(in, offset, offsets...)}
		}
		return parts{l.like(in, resource, resources...), l.like(in, offset, offsets...)}
	}
	mir.Refusef("%s on a buffer fat pointer", cmp.Or(in.IntrinsicName(), in.Op.String()))
	return parts{}
}

// bits gives a resource as an integer.
func (l *lowering) bits(resource ir.Value) ir.Value {
	t := l.WithScalar(resource.Type(), l.IntType(resourceBits))
	if resource == l.Zero(resource.Type()) {
		return l.Zero(t)
	}
	return l.Cast(ir.OpPtrToInt, t, resource)
}

// choose builds a select of resources. It works on integers, as only those can be split into words.
func (l *lowering) choose(in *ir.Instr, x, y ir.Value) ir.Value {
	if x == y {
		return x
	}
	a, b := l.bits(x), l.bits(y)
	return l.Cast(ir.OpIntToPtr, x.Type(), l.like(in, a.Type(), in.Args[0], a, b))
}

// folded builds an operation, unless its value is known or it changes nothing.
func (l *lowering) folded(code ir.Opcode, flags ir.Flags, x, y ir.Value) ir.Value {
	zero := l.Zero(x.Type())
	switch {
	case code == ir.OpAdd && x == zero:
		return y
	case code == ir.OpAdd && y == zero, code == ir.OpMul && y == l.Int(x.Type(), 1):
		return x
	}
	in := &ir.Instr{Op: code, Ty: x.Type(), Args: []ir.Value{x, y}, Flags: flags}
	if known := l.Fold(in); known != nil {
		return known
	}
	return l.Add(in)
}

// spread gives a value as many lanes as a type has.
func (l *lowering) spread(v ir.Value, shape *ir.Type) ir.Value {
	t := l.WithScalar(shape, v.Type().Scalar())
	if _, constant := v.(*ir.Const); constant && t != v.Type() {
		return l.Splat(t, v)
	} else if t == v.Type() {
		return v
	}
	first := l.WithLane(l.Poison(t), v, 0)
	return l.Add(&ir.Instr{
		Op: ir.OpShuffleVector, Ty: t, Args: []ir.Value{first, l.Poison(t)}, Indices: make([]int, t.Len),
	})
}

func (l *lowering) elementPointer(in *ir.Instr) parts {
	base, t := l.partsOf(in.Args[0]), l.WithScalar(in.Ty, ir.I32)
	flags := in.Flags & ir.NUW
	if in.Flags.Has(ir.NUSW) {
		flags |= ir.NSW
	}
	var sum ir.Value = l.Zero(t)
	for _, step := range l.Layout.Steps(in) {
		sum = l.folded(ir.OpAdd, flags, sum, l.Int(t, step.Bytes))
		if step.Index != nil {
			index := l.Resize(ir.OpSExt, t, l.spread(step.Index, t))
			sum = l.folded(ir.OpAdd, flags, sum, l.folded(ir.OpMul, flags, index, l.Int(t, step.Stride)))
		}
	}
	flags = in.Flags & ir.NUW
	if c, known := sum.(*ir.Const); known && c.Kind == ir.ConstInt && c.Int64() >= 0 && in.Flags.Has(ir.NUSW) {
		flags = ir.NUW
	}
	return parts{l.spread(base.resource, t), l.folded(ir.OpAdd, flags, l.spread(base.offset, t), sum)}
}

func (l *lowering) toInteger(p parts, t *ir.Type) ir.Value {
	offset := l.Resize(ir.OpZExt, t, p.offset)
	if t.Scalar().Bits <= offsetBits {
		return offset
	}
	return l.Binary(ir.OpOr, l.BinaryInt(ir.OpShl, l.Cast(ir.OpPtrToInt, t, p.resource), offsetBits), offset)
}

func (l *lowering) fromInteger(v ir.Value) parts {
	t := v.Type()
	offset := l.Resize(ir.OpZExt, l.WithScalar(t, ir.I32), v)
	if t.Scalar().Bits <= offsetBits {
		return parts{l.Zero(l.resourceType(t)), offset}
	}
	high := l.Resize(ir.OpZExt, l.WithScalar(t, l.IntType(resourceBits)), l.BinaryInt(ir.OpLShr, v, offsetBits))
	return parts{l.Cast(ir.OpIntToPtr, l.resourceType(t), high), offset}
}

func (l *lowering) compare(in *ir.Instr) ir.Value {
	joins := map[ir.Predicate]ir.Opcode{ir.ICmpEQ: ir.OpAnd, ir.ICmpNE: ir.OpOr}
	if joins[in.Pred] == ir.OpInvalid {
		mir.Refusef("an ordered comparison of buffer fat pointers")
	}
	x, y := l.partsOf(in.Args[0]), l.partsOf(in.Args[1])
	offsets := l.Compare(in.Pred, x.offset, y.offset)
	if x.resource == y.resource {
		return offsets
	}
	// No comparison is as wide as a resource, so its two halves are compared.
	difference := l.Binary(ir.OpXor, l.bits(x.resource), l.bits(y.resource))
	half := l.WithScalar(in.Ty, ir.I64)
	either := l.Binary(ir.OpOr, l.Cast(ir.OpTrunc, half, difference),
		l.Cast(ir.OpTrunc, half, l.BinaryInt(ir.OpLShr, difference, resourceBits/2)))
	return l.Binary(joins[in.Pred], l.Compare(in.Pred, either, l.Zero(half)), offsets)
}

func (l *lowering) phi(in *ir.Instr) {
	l.phis = append(l.phis, in)
	if isFat(in.Ty) {
		l.split[in] = parts{l.like(in, l.resourceType(in.Ty)), l.like(in, l.WithScalar(in.Ty, ir.I32))}
	} else {
		l.replaced[in] = l.like(in, l.mapType(in.Ty, l.pairType))
	}
}

func (l *lowering) finishPhis() {
	feed := func(phi, v ir.Value) { phi.(*ir.Instr).Args = append(phi.(*ir.Instr).Args, v) }
	merges := map[ir.Value]bool{}
	for _, in := range l.phis {
		for i, v := range in.Args {
			l.Builder = ir.Before(in.Blocks[i].Terminator())
			if !isFat(in.Ty) {
				feed(l.replaced[in], l.whole(v))
				continue
			}
			p := l.partsOf(v)
			feed(l.split[in].resource, p.resource)
			feed(l.split[in].offset, p.offset)
			merges[l.split[in].resource] = true
		}
	}
	for _, in := range l.phis {
		if phi := l.split[in].resource; phi != nil {
			if sole := soleSource(phi, merges); sole != nil {
				l.replaced[phi] = sole
			}
		}
	}
}

// soleSource gives the one value that reaches a phi through the other phis of a set, or nil if there are several.
func soleSource(phi ir.Value, merges map[ir.Value]bool) (sole ir.Value) {
	seen := map[ir.Value]bool{phi: true}
	for todo := []ir.Value{phi}; len(todo) > 0; todo = todo[1:] {
		for _, v := range todo[0].(*ir.Instr).Args {
			switch {
			case seen[v]:
			case merges[v]:
				todo = append(todo, v)
			case sole != nil:
				return nil
			default:
				sole = v
			}
			seen[v] = true
		}
	}
	return sole
}

// removeUnusedMembers drops the parts that were taken out of a struct in case they were needed.
func removeUnusedMembers(f *ir.Function) {
	uses := f.UseCounts()
	for _, block := range f.Blocks {
		block.Instrs = slices.DeleteFunc(block.Instrs, func(in *ir.Instr) bool {
			return in.Op == ir.OpExtractValue && uses.Of(in) == 0
		})
	}
}
