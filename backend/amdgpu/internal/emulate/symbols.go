package emulate

import (
	"bytes"
	"encoding/binary"
	"slices"
	"sync"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/ir"
)

// Each symbol has a range of addresses to itself, the same for both programs.
const (
	codeStart, codeStride = 0x7f_0000_0000, 1 << 20
	dataStart, dataStride = 0x50_0000_0000, 1 << 24
	// offsetTable is the global offset table.
	offsetTable = 0x79_0000_0000
)

// symbol is a function or a variable in global memory.
type symbol struct {
	name    string
	address uint64
	// value is nil for one that only the assembly has.
	value ir.Value
	// declared and assembled are its constant bytes by the IR and by the assembly, once they have been asked for.
	declared  func() image
	assembled func() []byte
}

// symbols hands out addresses as they are asked for.
type symbols struct {
	module     *ir.Module
	assembly   *Module
	local      *localLayout
	byName     map[string]*symbol
	code, data []*symbol
	table      []uint64
}

// address gives that of a symbol of the assembly.
func (t *symbols) address(name string) (uint64, bool) {
	if s := t.byName[name]; s != nil {
		return s.address, true
	}
	if v := t.module.Lookup(name); v != nil {
		return t.of(v)
	}
	if t.assembly == nil || t.assembly.data[name] == nil && t.assembly.Functions[name] == nil {
		return 0, false
	}
	return t.add(name, nil, t.assembly.Functions[name] != nil), true
}

// of gives the address of a function or a variable of the IR.
func (t *symbols) of(v ir.Value) (uint64, bool) {
	switch v := v.(type) {
	case *ir.Function:
		return t.add(v.Name, v, true), !v.Unnamed
	case *ir.Global:
		switch space := v.Ty.AddrSpace; {
		case v.Alias:
			if target, isAlias := v.Init.(*ir.Global); !isAlias || !target.Alias {
				return t.of(v.Init)
			}
		case space == addrspace.Local:
			at, ok := t.local.addresses[v]
			return at, ok
		case space == addrspace.Flat || space == addrspace.Global || space == addrspace.Constant:
			return t.add(v.Name, v, false), !v.Unnamed
		}
	}
	return 0, false
}

func (t *symbols) add(name string, v ir.Value, isCode bool) uint64 {
	if s := t.byName[name]; s != nil {
		return s.address
	}
	s := &symbol{name: name, value: v}
	t.byName[name] = s
	if isCode {
		s.address = codeStart + uint64(len(t.code)+1)*codeStride
		t.code = append(t.code, s)
		return s.address
	}
	s.address = dataStart + uint64(len(t.data))*dataStride
	t.data = append(t.data, s)
	g, _ := v.(*ir.Global)
	if g != nil && (!g.Constant || g.Init == nil) {
		return s.address // it may hold anything by now
	}
	if g != nil {
		s.declared = sync.OnceValue(func() image { return t.initializer(g) })
	}
	if t.assembly != nil && t.assembly.data[name] != nil {
		s.assembled = sync.OnceValue(func() []byte {
			return t.assembly.bytes(name, func(name string) (uint64, bool) { return t.address(symbolName(name)) })
		})
	}
	return s.address
}

// at gives the symbol in whose range an address is, or nil.
func (t *symbols) at(address uint64) *symbol {
	if i := (address-codeStart)/codeStride - 1; i < uint64(len(t.code)) {
		return t.code[i]
	}
	if i := (address - dataStart) / dataStride; i < uint64(len(t.data)) {
		return t.data[i]
	}
	return nil
}

// definition gives the function with a body that starts at an address, or nil.
func (t *symbols) definition(address uint64) *ir.Function {
	if s := t.at(address); s != nil && s.address == address {
		if f, ok := s.value.(*ir.Function); ok && !f.IsDeclaration() && f.Linkage != ir.AvailableExternally {
			return f
		}
	}
	return nil
}

// tableEntry gives the address at which the global offset table holds another.
func (t *symbols) tableEntry(address uint64) uint64 {
	if !slices.Contains(t.table, address) {
		t.table = append(t.table, address)
	}
	return offsetTable + 8*uint64(slices.Index(t.table, address))
}

// constant gives the bytes that a program's text defines: the IR's, or the assembly's.
func (t *symbols) constant(assembled bool) func(interp.Address) (bits, undef uint8, ok bool) {
	return func(a interp.Address) (bits, undef uint8, ok bool) {
		switch {
		case a.Space == nothingLoaded:
			return 0, 0, true
		case a.Space != addrspace.Global || a.At>>40 != 0:
			return 0, 0, false
		case a.At-offsetTable < 8*uint64(len(t.table)):
			return uint8(t.table[(a.At-offsetTable)/8] >> (8 * (a.At % 8))), 0, true
		case a.At>>32 == codeStart>>32:
			// PAL keeps the stack's descriptor near the code.
			return uint8(uint32(swizzledBit) >> (8 * (a.At % 4))), 0, true
		}
		s := t.at(a.At)
		if s == nil {
			return 0, 0, false
		}
		offset := a.At - s.address
		if assembled && s.assembled != nil && offset < uint64(len(s.assembled())) {
			return s.assembled()[offset], 0, true
		}
		if s.declared != nil && (!assembled || s.assembled == nil) && offset < uint64(len(s.declared().bits)) {
			return s.declared().bits[offset], s.declared().undef[offset], true
		}
		return 0, 0, false
	}
}

// image is the bytes of a constant, with marks on the undefined ones.
type image struct{ bits, undef []byte }

func (t *symbols) initializer(g *ir.Global) image {
	size := t.module.Layout.AllocSize(g.ValueType)
	if size > maxData {
		interp.Halt(interp.Unsupported, "a constant of more than %d bytes", maxData)
	}
	whole := image{make([]byte, size), make([]byte, size)}
	t.encode(whole, 0, g.Init)
	return whole
}

// encode writes a constant at an offset of an image that is zero there.
func (t *symbols) encode(to image, at int, v ir.Value) {
	layout, data := t.module.Layout, to.bits[at:]
	c, isConst := v.(*ir.Const)
	switch {
	case !isConst || c.Kind == ir.ConstExpr:
		base, offset := layout.Base(v)
		address, ok := t.of(base)
		if !ok || layout.StoreSize(v.Type()) != 8 {
			interp.Halt(interp.Unsupported, "a constant that holds the address %v", v)
		}
		binary.LittleEndian.PutUint64(data, address+uint64(offset))
	case c.Kind == ir.ConstInt || c.Kind == ir.ConstFloat:
		slices.Reverse(c.Big().FillBytes(data[:layout.StoreSize(c.Ty)]))
	case c.IsUndef():
		copy(to.undef[at:], bytes.Repeat([]byte{0xff}, layout.StoreSize(c.Ty)))
	case c.Kind == ir.ConstBytes:
		copy(data, c.Bytes)
	case c.Kind == ir.ConstAggregate && c.Ty.IsVector() && layout.Bits(c.Ty.Elem)%8 != 0:
		interp.Halt(interp.Unsupported, "a constant of the type %s", c.Ty)
	case c.Kind == ir.ConstAggregate:
		for i, element := range c.Elems {
			t.encode(to, at+layout.Offset(c.Ty, i), element)
		}
	}
}
