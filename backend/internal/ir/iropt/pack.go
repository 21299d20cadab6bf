package iropt

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/ir"
)

const wordBits = 32

// PackVectors carries vectors of integers narrower than leastBits from block to block as words. Otherwise each element
// would have a register of its own on the way, only to be packed again where it is stored.
func PackVectors(f *ir.Function, leastBits int) {
	if len(f.Blocks) == 1 {
		return
	}
	var narrow []*ir.Instr
	for in := range f.All() {
		if t := in.Ty.Elem; in.Ty.IsVector() && t.IsInt() && t.Bits < leastBits && t != ir.I1 && wordBits%t.Bits == 0 {
			narrow = append(narrow, in)
		}
	}
	if len(narrow) == 0 {
		return
	}
	p := &packer{
		uses: f.Uses(), packed: map[ir.Value]ir.Value{}, seen: map[*ir.Instr]bool{}, wanted: map[*ir.Instr]bool{},
	}
	p.findWanted(narrow)
	var webs [][]*ir.Instr
	for _, in := range slices.Backward(narrow) {
		if p.wanted[in] && !p.seen[in] {
			webs = append(webs, p.web(in))
		}
	}
	for _, web := range webs {
		p.carry(web)
	}
}

type packer struct {
	uses   *ir.Uses
	packed map[ir.Value]ir.Value
	seen   map[*ir.Instr]bool
	// wanted holds the values that are worth packing.
	wanted map[*ir.Instr]bool
}

// onlyMovesBits reports whether an instruction computes nothing.
func onlyMovesBits(in *ir.Instr) bool {
	return in.Op == ir.OpPhi || in.Op == ir.OpShuffleVector || in.Op == ir.OpInsertElement ||
		in.Op == ir.OpExtractElement || in.Op.IsCast()
}

// findWanted finds the values that reach a store or an intrinsic unchanged, since those take them packed.
func (p *packer) findWanted(narrow []*ir.Instr) {
	var todo []*ir.Instr
	for _, in := range narrow[0].Block.Func.Instrs() {
		if in.Op == ir.OpStore || in.IntrinsicName() != "" {
			todo = append(todo, in)
		}
	}
	for ; len(todo) > 0; todo = todo[1:] {
		user := todo[0]
		for _, arg := range user.Args {
			def, _ := arg.(*ir.Instr)
			if def == nil || p.wanted[def] || !onlyMovesBits(def) && def.Block == user.Block && !onlyMovesBits(user) {
				continue
			}
			p.wanted[def] = true
			if onlyMovesBits(def) {
				todo = append(todo, def)
			}
		}
	}
}

// web lists the values that phis connect with start; nil if one of them is neither an instruction nor zero.
func (p *packer) web(start *ir.Instr) []*ir.Instr {
	web, possible := []*ir.Instr{start}, true
	p.seen[start] = true
	add := func(in *ir.Instr) {
		if !p.seen[in] {
			p.seen[in] = true
			web = append(web, in)
		}
	}
	for i := 0; i < len(web); i++ {
		in := web[i]
		possible = possible && !in.Op.IsTerminator()
		for _, use := range p.uses.Of(in) {
			if use.User.Op == ir.OpPhi {
				add(use.User)
			}
		}
		for n := 0; in.Op == ir.OpPhi && n < len(in.Args); n++ {
			switch arg := in.Args[n].(type) {
			case *ir.Instr:
				add(arg)
			case *ir.Const:
				possible = possible && arg.IsZero()
			default:
				possible = false
			}
		}
	}
	if !possible {
		return nil
	}
	return web
}

func (p *packer) carry(web []*ir.Instr) {
	for _, in := range web {
		if in.Op == ir.OpPhi {
			phi := &ir.Instr{Op: ir.OpPhi, Ty: wordsFor(in.Block.Func.Module, in.Ty), Blocks: slices.Clone(in.Blocks)}
			p.packed[in] = ir.Before(in).Add(phi)
		}
	}
	for _, in := range web {
		unpacked := map[*ir.Block]ir.Value{}
		for _, use := range p.uses.Of(in) {
			at := use.User.Block
			if use.User.Op == ir.OpPhi || at == in.Block && in.Op != ir.OpPhi {
				continue
			}
			if unpacked[at] == nil {
				unpacked[at] = unpack(ir.AfterPhis(at), p.pack(in), in.Ty)
			}
			use.User.Args[use.Index] = unpacked[at]
		}
	}
	for _, in := range web {
		if in.Op != ir.OpPhi {
			continue
		}
		phi := p.packed[in].(*ir.Instr)
		for _, arg := range in.Args {
			if def, ok := arg.(*ir.Instr); ok {
				phi.Args = append(phi.Args, p.pack(def))
			} else {
				phi.Args = append(phi.Args, in.Block.Func.Module.Zero(phi.Ty))
			}
		}
		in.Remove()
	}
}

func wordsFor(m *ir.Module, t *ir.Type) *ir.Type {
	if n := (t.Len*t.Elem.Bits + wordBits - 1) / wordBits; n > 1 {
		return m.VectorType(n, ir.I32)
	}
	return ir.I32
}

// filled is the vector type that takes up all of the words for t.
func filled(m *ir.Module, t *ir.Type) *ir.Type {
	return m.VectorType(m.Layout.Bits(wordsFor(m, t))/t.Elem.Bits, t.Elem)
}

// withLength drops elements from the end of a vector, or adds undefined ones.
func withLength(b *ir.Builder, v ir.Value, t *ir.Type) ir.Value {
	if v.Type() == t {
		return v
	}
	shuffle := b.Op(ir.OpShuffleVector, t, v, b.Poison(v.Type()))
	for i := range t.Len {
		shuffle.Indices = append(shuffle.Indices, min(i, v.Type().Len))
	}
	return shuffle
}

func (p *packer) pack(in *ir.Instr) ir.Value {
	if p.packed[in] == nil {
		b := ir.Before(in.Block.Instrs[slices.Index(in.Block.Instrs, in)+1])
		p.packed[in] = b.Cast(ir.OpBitCast, wordsFor(b.Module, in.Ty), withLength(b, in, filled(b.Module, in.Ty)))
	}
	return p.packed[in]
}

func unpack(b *ir.Builder, words ir.Value, t *ir.Type) ir.Value {
	if words.Type() == ir.I32 {
		return b.Cast(ir.OpBitCast, t, b.Cast(ir.OpTrunc, b.IntType(t.Len*t.Elem.Bits), words))
	}
	return withLength(b, b.Cast(ir.OpBitCast, filled(b.Module, t), words), t)
}
