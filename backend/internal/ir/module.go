package ir

import (
	"slices"
	"strconv"

	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Value is anything that an instruction can use: *Instr, *Param, *Block, *Const, *Function, *Global, *InlineAsm or
// *MetadataValue.
type Value interface {
	Type() *Type
}

// Module is one IR file.
type Module struct {
	SourceFile    string
	Triple        string
	Layout        *Layout
	Asm           []string // module-level assembly, a line each
	Globals       []*Global
	Functions     []*Function
	Metadata      map[int]*MDNode // by the number in the source
	NamedMetadata []NamedMetadata

	syncScopes []string
	*store
	structs map[string]*Type
	// pointers holds the types of the low address spaces, once they are in types.
	pointers [16]*Type
	// entered counts the types and values that have a number.
	entered int32
	// bfloat says that the text names that type.
	bfloat bool
}

// newModule returns an empty module.
func newModule() *Module {
	return &Module{store: takeStore(), Metadata: map[int]*MDNode{}, structs: map[string]*Type{}}
}

// Lookup finds the *Function or *Global called name (an unnamed one by its number), or returns nil.
func (m *Module) Lookup(name string) Value { return m.symbols[name] }

// Function finds a function by name, or returns nil.
func (m *Module) Function(name string) *Function {
	f, _ := m.symbols[name].(*Function)
	return f
}

// Declare returns the function called name, first adding a declaration with the given signature if there is none.
func (m *Module) Declare(name string, signature *Type) *Function {
	if f := m.Function(name); f != nil {
		return f
	}
	f := &Function{Symbol: Symbol{Name: name, Ty: m.PointerType(m.Layout.ProgramAddrSpace)}, Module: m, Sig: signature}
	f.addParams()
	m.Functions = append(m.Functions, f)
	m.symbols[name] = f
	return f
}

func (f *Function) addParams() {
	for i, t := range f.Sig.Fields {
		f.Params = append(f.Params, &Param{Local: Local{Slot: i}, Ty: t, Index: i, Func: f})
	}
}

// AddGlobal appends a variable to the module.
func (m *Module) AddGlobal(g *Global) {
	m.Globals = append(m.Globals, g)
	m.symbols[g.Name] = g
}

// Linkage is how the linker treats a symbol.
type Linkage uint8

// The linkages.
const (
	External Linkage = iota
	Private
	Internal
	AvailableExternally
	LinkOnce
	LinkOnceODR
	Weak
	WeakODR
	Common
	Appending
	ExternWeak
)

// Visibility is how far a symbol can be seen.
type Visibility uint8

// The visibilities.
const (
	DefaultVisibility Visibility = iota
	Hidden
	Protected
)

// Symbol is what functions and global variables have in common.
type Symbol struct {
	Name        string // the number, for an unnamed symbol
	Unnamed     bool
	Ty          *Type // always a pointer
	Linkage     Linkage
	Visibility  Visibility
	DSOLocal    bool // written, or implied by linkage or visibility
	UnnamedAddr bool
	Align       int // 0 if not given
	Section     string
	Attrs       Attrs
	Metadata    Attachments
	Line        int
}

// Type is the pointer type of the symbol's address.
func (s *Symbol) Type() *Type { return s.Ty }

// IsLocal reports whether the symbol is invisible outside its module.
func (s *Symbol) IsLocal() bool { return s.Linkage == Private || s.Linkage == Internal }

// String is the symbol as an operand: @name.
func (s *Symbol) String() string {
	if s.Unnamed {
		return "@" + s.Name
	}
	return "@" + QuoteName(s.Name)
}

// Global is a global variable, an alias or an ifunc.
type Global struct {
	Symbol
	ValueType             *Type
	Init                  Value // nil for a declaration; the target of an alias
	Constant              bool
	Alias                 bool
	ThreadLocal           bool
	ExternallyInitialized bool
	entry                 entry
}

// Function is a declaration or, with blocks, a definition.
type Function struct {
	Symbol
	Module      *Module
	Sig         *Type
	CallConv    CallConv
	ResultAttrs Attrs
	Params      []*Param
	Blocks      []*Block
	Meaning     Meaning

	names
	entry entry
	// entered counts the function's own values that have a place in tables.
	entered int32
	// opcodes are those of all instructions that the function has had.
	opcodes Opcodes
	// shape is the control flow as it was last asked for.
	shape *Shape
}

// Meaning is what the target makes of a function's name. It is kept with the function, as passes ask at every call.
type Meaning struct {
	Known     bool
	Intrinsic target.Intrinsic
	Behaviour Behaviour
}

// Behaviour is what a call may do beside giving its result.
type Behaviour struct {
	Reads, Writes bool
	// ThroughArguments says that it reaches only the objects that its pointer arguments point into.
	ThroughArguments bool
	// Other is any effect that no access to memory can see, such as a message, a trap or a wait.
	Other bool
	// Convergent calls depend on which lanes are on.
	Convergent bool
}

// MayHave is false if no instruction of f has one of the opcodes. It spares a pass the search.
func (f *Function) MayHave(opcodes Opcodes) bool { return f.opcodes&opcodes != 0 }

// IsDeclaration reports whether the function has no body.
func (f *Function) IsDeclaration() bool { return len(f.Blocks) == 0 }

// Local names a value within a function.
type Local struct {
	Name string // empty if unnamed
	Slot int    // the number of an unnamed value
}

// Ident is the name, quoted if need be, or the slot: what follows % in IR and %ir. in MIR.
func (l *Local) Ident() string {
	if l.Name == "" {
		return strconv.Itoa(l.Slot)
	}
	return QuoteName(l.Name)
}

// String is the value as an operand: %name.
func (l *Local) String() string { return "%" + l.Ident() }

// Param is a function's parameter.
type Param struct {
	Local
	Ty    *Type
	Index int
	Attrs Attrs
	Func  *Function
	entry entry
}

// Type is the parameter's type.
func (p *Param) Type() *Type { return p.Ty }

// Block is a basic block. Its last instruction is a terminator.
type Block struct {
	Local
	Instrs []*Instr
	Func   *Function
	entry  entry
}

// Type is Label.
func (b *Block) Type() *Type { return Label }

// Terminator is the block's last instruction.
func (b *Block) Terminator() *Instr { return b.Instrs[len(b.Instrs)-1] }

// Succs lists the blocks that b branches to, in operand order and with repeats.
func (b *Block) Succs() []*Block { return b.Terminator().Blocks }

// Insert puts instructions before position i.
func (b *Block) Insert(i int, instrs ...*Instr) {
	for _, in := range instrs {
		b.adopt(in)
	}
	b.Instrs = slices.Insert(b.Instrs, i, instrs...)
}

func (b *Block) adopt(in *Instr) {
	f := b.Func
	in.Block = b
	in.entry.enter(&f.entered)
	f.opcodes |= in.Op.Only()
	f.touched = true
}

// Preds lists the predecessors of each block, in block order and once per edge.
func (f *Function) Preds() map[*Block][]*Block {
	preds := make(map[*Block][]*Block, len(f.Blocks))
	for _, b := range f.Blocks {
		for _, s := range b.Succs() {
			preds[s] = append(preds[s], b)
		}
	}
	return preds
}

// InlineAsm is the callee of an inline assembly call.
type InlineAsm struct {
	Ty           *Type
	Text         string
	Constraints  string
	SideEffects  bool
	AlignStack   bool
	IntelDialect bool
	Unwind       bool
	entry        entry
}

// Type is the pointer type that the callee has.
func (a *InlineAsm) Type() *Type { return a.Ty }
