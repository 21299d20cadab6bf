package ir

import (
	"sync"

	"github.com/litrun/litrun/backend/internal/hashed"
	"github.com/litrun/litrun/backend/internal/slab"
)

// A store is the memory of a module's small objects, lists and tables. Most modules are tiny and live for a
// millisecond, so it is used again. Functions, variables, types and constants are not part of it.
type store struct {
	instrs      slab.Slab[Instr]
	blocks      slab.Slab[Block]
	calls       slab.Slab[Call]
	parameters  slab.Slab[Param]
	args        slab.Slab[Value]
	instrLists  slab.Slab[*Instr]
	blockLists  slab.Slab[*Block]
	paramLists  slab.Slab[*Param]
	attrLists   slab.Slab[Attrs]
	attachments slab.Slab[Attachment]
	nameLists   slab.Slab[string]

	symbols map[string]Value
	types   hashed.Table[typeKey, *Type]
	consts  hashed.Table[constKey, *Const]

	reading reading
}

var stores = sync.Pool{New: func() any { return &store{symbols: map[string]Value{}} }}

func takeStore() *store {
	s := stores.Get().(*store)
	s.instrs.Reset()
	s.blocks.Reset()
	s.calls.Reset()
	s.parameters.Reset()
	s.args.Reset()
	s.instrLists.Reset()
	s.blockLists.Reset()
	s.paramLists.Reset()
	s.attrLists.Reset()
	s.attachments.Reset()
	s.nameLists.Reset()
	clear(s.symbols)
	s.types.Reset(0)
	s.consts.Reset(0)
	return s
}

// Release leaves the module's memory to another. Nothing of the module may be looked at afterwards.
func (m *Module) Release() {
	// Clearing a map takes as long as it was ever large.
	const mostValues, mostSymbols = 50_000, 1000
	values := int(m.entered)
	for _, f := range m.Functions {
		values += int(f.entered)
	}
	if values <= mostValues && len(m.symbols) <= mostSymbols {
		stores.Put(m.store)
	}
	m.store = nil
}

// newInstr gives an instruction with a copy of the operands.
func (s *store) newInstr(op Opcode, t *Type, args ...Value) *Instr {
	in := s.instrs.New()
	in.Op, in.Ty = op, t
	if len(args) > 0 {
		in.Args = s.args.Clone(args)
	}
	return in
}

func (f *Function) newBlock(name Local) *Block {
	b := f.Module.blocks.New()
	b.Local, b.Func = name, f
	return b
}

// DefineEmpty adds a function that takes and gives nothing, and whose body is unreachable.
func (m *Module) DefineEmpty(name string) *Function {
	f := m.Declare(name, m.FuncType(Void, nil, false))
	entry := f.newBlock(Local{Name: "entry"})
	entry.Instrs = m.instrLists.Take(1)[:0]
	entry.Insert(0, m.newInstr(OpUnreachable, Void))
	f.Blocks = append(m.blockLists.Take(1)[:0], entry)
	return f
}
