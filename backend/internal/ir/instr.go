package ir

import "slices"

// Opcode is an instruction's operation. The comments give Args, then Blocks after a semicolon.
type Opcode uint8

// The opcodes. Terminators, binary operators and casts are each contiguous.
const (
	OpInvalid    Opcode = iota
	OpRet               // [value]
	OpBr                // [condition]; target, or true and false targets
	OpSwitch            // value, case constants...; default, case targets...
	OpIndirectBr        // address; targets...
	OpInvoke            // as a call; normal, unwind
	OpCallBr            // as a call; default, indirect targets...
	OpResume            // value
	OpUnreachable
	OpAdd
	OpSub
	OpMul
	OpUDiv
	OpSDiv
	OpURem
	OpSRem
	OpShl
	OpLShr
	OpAShr
	OpAnd
	OpOr
	OpXor
	OpFAdd
	OpFSub
	OpFMul
	OpFDiv
	OpFRem
	OpTrunc
	OpZExt
	OpSExt
	OpFPTrunc
	OpFPExt
	OpFPToUI
	OpFPToSI
	OpUIToFP
	OpSIToFP
	OpPtrToInt
	OpIntToPtr
	OpBitCast
	OpAddrSpaceCast
	OpFNeg
	OpFreeze
	OpICmp
	OpFCmp
	OpSelect         // condition, true value, false value
	OpPhi            // values...; their blocks...
	OpCall           // arguments..., callee
	OpAlloca         // count; Elem is the allocated type
	OpLoad           // pointer
	OpStore          // value, pointer
	OpGetElementPtr  // pointer, indices...; Elem is the source element type
	OpFence          //
	OpCmpXchg        // pointer, expected, new
	OpAtomicRMW      // pointer, value
	OpExtractElement // vector, index
	OpInsertElement  // vector, element, index
	OpShuffleVector  // two vectors; Indices is the mask, with -1 for poison
	OpExtractValue   // aggregate; Indices
	OpInsertValue    // aggregate, member; Indices
	OpVAArg          // list
	OpLandingPad     // clauses...
)

var opcodeNames = [...]string{
	"<invalid>", "ret", "br", "switch", "indirectbr", "invoke", "callbr", "resume", "unreachable",
	"add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor",
	"fadd", "fsub", "fmul", "fdiv", "frem",
	"trunc", "zext", "sext", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp", "ptrtoint", "inttoptr",
	"bitcast", "addrspacecast",
	"fneg", "freeze", "icmp", "fcmp", "select", "phi", "call", "alloca", "load", "store", "getelementptr", "fence",
	"cmpxchg", "atomicrmw", "extractelement", "insertelement", "shufflevector", "extractvalue", "insertvalue",
	"va_arg", "landingpad",
}

func (op Opcode) String() string { return opcodeNames[op] }

// IsTerminator reports whether op ends a block.
func (op Opcode) IsTerminator() bool { return op >= OpRet && op <= OpUnreachable }

// IsBinary reports whether op is an integer or floating-point binary operator.
func (op Opcode) IsBinary() bool { return op >= OpAdd && op <= OpFRem }

// IsCast reports whether op is a conversion.
func (op Opcode) IsCast() bool { return op >= OpTrunc && op <= OpAddrSpaceCast }

// Opcodes is a set of opcodes.
type Opcodes uint64

// Sets that several passes ask for.
const (
	AnyOpcode         = ^Opcodes(0)
	Calls     Opcodes = 1<<OpCall | 1<<OpInvoke | 1<<OpCallBr
	Divisions Opcodes = 1<<OpUDiv | 1<<OpSDiv | 1<<OpURem | 1<<OpSRem
	// Accesses are the instructions that have an [Instr.Access].
	Accesses Opcodes = 1<<OpLoad | 1<<OpStore | 1<<OpCmpXchg | 1<<OpAtomicRMW
)

// The last opcode must fit the set.
const _ Opcodes = 1 << OpLandingPad

// Only gives the set of just op.
func (op Opcode) Only() Opcodes { return 1 << (op % 64) }

// Between gives the set of the opcodes from first to last.
func Between(first, last Opcode) Opcodes { return last.Only()<<1 - first.Only() }

// In reports whether op is in the set.
func (op Opcode) In(set Opcodes) bool { return set&op.Only() != 0 }

// Flags are the keywords that qualify an instruction.
type Flags uint32

// The flags.
const (
	InBounds Flags = 1 << iota // implies NUSW
	NUSW
	NUW
	NSW
	Exact
	Disjoint
	NNeg
	SameSign
	Reassoc
	NNaN
	NInf
	NSZ
	ARcp
	Contract
	AFn
	Volatile
	WeakExchange
	InAlloca
	Tail
	MustTail
	NoTail

	FastMath = Reassoc | NNaN | NInf | NSZ | ARcp | Contract | AFn
)

var flagNames = [...]string{
	"inbounds", "nusw", "nuw", "nsw", "exact", "disjoint", "nneg", "samesign", "reassoc", "nnan", "ninf", "nsz",
	"arcp", "contract", "afn", "volatile", "weak", "inalloca", "tail", "musttail", "notail",
}

// Has reports whether all the given flags are set.
func (f Flags) Has(flags Flags) bool { return f&flags == flags }

// Predicate is a comparison, by LLVM's number. A floating-point predicate is a mask of equal (1), greater (2),
// less (4) and unordered (8).
type Predicate uint8

// The floating-point predicates.
const (
	FCmpFalse Predicate = iota
	FCmpOEQ
	FCmpOGT
	FCmpOGE
	FCmpOLT
	FCmpOLE
	FCmpONE
	FCmpORD
	FCmpUNO
	FCmpUEQ
	FCmpUGT
	FCmpUGE
	FCmpULT
	FCmpULE
	FCmpUNE
	FCmpTrue
)

// The integer predicates.
const (
	ICmpEQ Predicate = iota + 32
	ICmpNE
	ICmpUGT
	ICmpUGE
	ICmpULT
	ICmpULE
	ICmpSGT
	ICmpSGE
	ICmpSLT
	ICmpSLE
)

var (
	floatPredicates = []string{
		"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule",
		"une", "true",
	}
	intPredicates = []string{"eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"}
)

func (p Predicate) String() string {
	if p >= ICmpEQ {
		return intPredicates[p-ICmpEQ]
	}
	return floatPredicates[p]
}

// Ordering is the strength of an atomic operation.
type Ordering uint8

// The orderings.
const (
	NotAtomic Ordering = iota
	Unordered
	Monotonic
	Acquire
	Release
	AcqRel
	SeqCst
)

var orderingNames = []string{"", "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"}

func (o Ordering) String() string { return orderingNames[o] }

// RMWOp is the operation of an atomicrmw.
type RMWOp uint8

// The atomicrmw operations.
const (
	RMWXchg RMWOp = iota
	RMWAdd
	RMWSub
	RMWAnd
	RMWNand
	RMWOr
	RMWXor
	RMWMax
	RMWMin
	RMWUMax
	RMWUMin
	RMWFAdd
	RMWFSub
	RMWFMax
	RMWFMin
	RMWFMaximum
	RMWFMinimum
	RMWUIncWrap
	RMWUDecWrap
	RMWUSubCond
	RMWUSubSat
)

var rmwNames = []string{
	"xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin", "fadd", "fsub", "fmax", "fmin",
	"fmaximum", "fminimum", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat",
}

func (op RMWOp) String() string { return rmwNames[op] }

// Instr is an instruction, and the value that it computes. What every pass reads stands first, to share a cache line.
type Instr struct {
	Op              Opcode
	Pred            Predicate
	RMW             RMWOp
	Ordering        Ordering
	FailureOrdering Ordering
	Flags           Flags
	entry           entry
	Args            []Value
	Ty              *Type // Void if there is no result
	Block           *Block
	Call            *Call // call, invoke and callbr
	Local
	Blocks    []*Block
	Elem      *Type
	Indices   []int
	Align     int    // memory operations: written, or else taken from the layout
	SyncScope string // empty for the system scope
	Metadata  Attachments
	Debug     []DebugRecord // the records that stand before the instruction
	Line      int
}

// Twin gives an instruction that does the same. It has its own list of operands, no name, and is in no block.
func (in *Instr) Twin() *Instr {
	twin := new(Instr)
	twin.fillFrom(in)
	twin.Args = slices.Clone(in.Args)
	return twin
}

// fillFrom copies all but an instruction's name and place.
func (in *Instr) fillFrom(from *Instr) {
	*in = Instr{
		Local: in.Local,
		Op:    from.Op, Pred: from.Pred, RMW: from.RMW, Ordering: from.Ordering, FailureOrdering: from.FailureOrdering,
		Flags: from.Flags, Args: from.Args, Ty: from.Ty, Call: from.Call, Blocks: from.Blocks, Elem: from.Elem,
		Indices: from.Indices, Align: from.Align, SyncScope: from.SyncScope, Metadata: from.Metadata,
		Debug: from.Debug, Line: from.Line,
	}
}

// Call is what a call has besides its operands.
type Call struct {
	Sig         *Type
	CallConv    CallConv
	Attrs       Attrs
	ResultAttrs Attrs
	ArgAttrs    []Attrs // nil, or one per argument
	Bundles     []Bundle
}

// Bundle is an operand bundle. Its values are not among the call's Args.
type Bundle struct {
	Tag  string
	Args []Value
}

// Type is the type of the result.
func (in *Instr) Type() *Type { return in.Ty }

// Callee is the called value: a *Function, an *InlineAsm or any pointer.
func (in *Instr) Callee() Value { return in.Args[len(in.Args)-1] }

// CalledFunction is the function that a direct call names; it is nil for any other instruction.
func (in *Instr) CalledFunction() *Function {
	if in.Call == nil {
		return nil
	}
	f, _ := in.Callee().(*Function)
	return f
}

// CallArgs lists a call's arguments.
func (in *Instr) CallArgs() []Value { return in.Args[:len(in.Args)-1] }

// ArgAttrs lists the attributes that the call site gives argument i.
func (in *Instr) ArgAttrs(i int) Attrs {
	if i < len(in.Call.ArgAttrs) {
		return in.Call.ArgAttrs[i]
	}
	return nil
}

// Incoming is the value that a phi takes when control comes from the block, or nil.
func (in *Instr) Incoming(from *Block) Value {
	if i := slices.Index(in.Blocks, from); i >= 0 {
		return in.Args[i]
	}
	return nil
}
