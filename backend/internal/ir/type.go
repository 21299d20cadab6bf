// Package ir holds LLVM IR: its types, values and metadata, the data layout, and a parser for the textual form.
package ir

import (
	"strconv"
	"strings"
)

// TypeKind tells the families of types apart.
type TypeKind uint8

// The kinds of type. The floating-point kinds are contiguous.
const (
	VoidKind TypeKind = iota
	IntKind
	HalfKind
	BFloatKind
	FloatKind
	DoubleKind
	X86FP80Kind
	FP128Kind
	PPCFP128Kind
	PointerKind
	VectorKind
	ArrayKind
	StructKind
	FuncKind
	LabelKind
	MetadataKind
	TokenKind
	TargetKind
)

// Type is an IR type. Types are unique within a module, so == compares them.
type Type struct {
	Kind      TypeKind
	Bits      int     // integer and floating-point types
	AddrSpace int     // pointers
	Len       int     // vectors and arrays
	Elem      *Type   // the element of a vector or array; the result of a function
	Fields    []*Type // the fields of a struct; the parameters of a function
	Name      string  // identified structs; the whole spelling of a target type
	Packed    bool
	Opaque    bool
	VarArg    bool
	Scalable  bool
}

// The types that every module shares. They are never modified.
var (
	Void         = &Type{Kind: VoidKind}
	I1           = &Type{Kind: IntKind, Bits: 1}
	I8           = &Type{Kind: IntKind, Bits: 8}
	I16          = &Type{Kind: IntKind, Bits: 16}
	I32          = &Type{Kind: IntKind, Bits: 32}
	I64          = &Type{Kind: IntKind, Bits: 64}
	Half         = &Type{Kind: HalfKind, Bits: 16}
	BFloat       = &Type{Kind: BFloatKind, Bits: 16}
	Float        = &Type{Kind: FloatKind, Bits: 32}
	Double       = &Type{Kind: DoubleKind, Bits: 64}
	X86FP80      = &Type{Kind: X86FP80Kind, Bits: 80}
	FP128        = &Type{Kind: FP128Kind, Bits: 128}
	PPCFP128     = &Type{Kind: PPCFP128Kind, Bits: 128}
	Label        = &Type{Kind: LabelKind}
	MetadataType = &Type{Kind: MetadataKind}
	Token        = &Type{Kind: TokenKind}
)

var keywordTypes = map[string]*Type{
	"void": Void, "half": Half, "bfloat": BFloat, "float": Float, "double": Double, "x86_fp80": X86FP80,
	"fp128": FP128, "ppc_fp128": PPCFP128, "label": Label, "metadata": MetadataType, "token": Token,
}

// IsInt reports whether t is a scalar integer.
func (t *Type) IsInt() bool { return t.Kind == IntKind }

// IsFloat reports whether t is a scalar floating-point type of any width.
func (t *Type) IsFloat() bool { return t.Kind >= HalfKind && t.Kind <= PPCFP128Kind }

// IsPointer reports whether t is a scalar pointer.
func (t *Type) IsPointer() bool { return t.Kind == PointerKind }

// IsVector reports whether t is a vector.
func (t *Type) IsVector() bool { return t.Kind == VectorKind }

// IsAggregate reports whether t is an array or a struct.
func (t *Type) IsAggregate() bool { return t.Kind == ArrayKind || t.Kind == StructKind }

// Scalar is the element type of a vector, and any other type itself.
func (t *Type) Scalar() *Type {
	if t.Kind == VectorKind {
		return t.Elem
	}
	return t
}

// NumElems counts the members of a vector, array or struct; it is 0 for other types.
func (t *Type) NumElems() int {
	if t.Kind == StructKind {
		return len(t.Fields)
	}
	return t.Len
}

// ElemAt is the type of member i of a vector, array or struct, or nil if there is none.
func (t *Type) ElemAt(i int) *Type {
	switch {
	case i < 0 || i >= t.NumElems():
		return nil
	case t.Kind == StructKind:
		return t.Fields[i]
	}
	return t.Elem
}

// firstClass reports whether memory or an aggregate can hold a value of type t.
func (t *Type) firstClass() bool {
	return t.Kind != VoidKind && t.Kind != FuncKind && t.Kind != LabelKind && t.Kind != MetadataKind
}

func (t *Type) String() string {
	switch t.Kind {
	case IntKind:
		return "i" + strconv.Itoa(t.Bits)
	case PointerKind:
		if t.AddrSpace == 0 {
			return "ptr"
		}
		return "ptr addrspace(" + strconv.Itoa(t.AddrSpace) + ")"
	case VectorKind:
		prefix := "<"
		if t.Scalable {
			prefix = "<vscale x "
		}
		return prefix + strconv.Itoa(t.Len) + " x " + t.Elem.String() + ">"
	case ArrayKind:
		return "[" + strconv.Itoa(t.Len) + " x " + t.Elem.String() + "]"
	case StructKind:
		if t.Name != "" {
			return "%" + QuoteName(t.Name)
		}
		return braces(joinTypes(t.Fields), t.Packed)
	case FuncKind:
		params := joinTypes(t.Fields)
		if t.VarArg && params != "" {
			params += ", "
		}
		if t.VarArg {
			params += "..."
		}
		return t.Elem.String() + " (" + params + ")"
	case TargetKind:
		return t.Name
	}
	for name, keyword := range keywordTypes {
		if keyword.Kind == t.Kind {
			return name
		}
	}
	return "<invalid type>"
}

func braces(members string, packed bool) string {
	s := "{ " + members + " }"
	if members == "" {
		s = "{}"
	}
	if packed {
		return "<" + s + ">"
	}
	return s
}

func joinTypes(types []*Type) string {
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = t.String()
	}
	return strings.Join(names, ", ")
}

// typeKey identifies a type. A list of members is keyed by its last link in a chain of prefixes.
type typeKey struct {
	kind       TypeKind
	flag       bool
	n          int
	elem, list *Type
	name       string
}

func (m *Module) internType(key typeKey, t Type) *Type {
	if found := m.types[key]; found != nil {
		return found
	}
	created := new(Type)
	*created = t
	m.types[key] = created
	return created
}

func (m *Module) typeList(types []*Type) *Type {
	var link *Type
	for _, t := range types {
		link = m.internType(typeKey{kind: VoidKind, elem: t, list: link}, Type{})
	}
	return link
}

// IntType is the integer type of the given width.
func (m *Module) IntType(bits int) *Type {
	switch bits {
	case 1:
		return I1
	case 8:
		return I8
	case 16:
		return I16
	case 32:
		return I32
	case 64:
		return I64
	}
	return m.internType(typeKey{kind: IntKind, n: bits}, Type{Kind: IntKind, Bits: bits})
}

// PointerType is the pointer type of an address space.
func (m *Module) PointerType(addrSpace int) *Type {
	return m.internType(typeKey{kind: PointerKind, n: addrSpace}, Type{Kind: PointerKind, AddrSpace: addrSpace})
}

// VectorType is <n x elem>.
func (m *Module) VectorType(n int, elem *Type) *Type { return m.vectorType(n, elem, false) }

func (m *Module) vectorType(n int, elem *Type, scalable bool) *Type {
	return m.internType(typeKey{kind: VectorKind, n: n, elem: elem, flag: scalable},
		Type{Kind: VectorKind, Len: n, Elem: elem, Scalable: scalable})
}

// WithScalar is scalar, as a vector of the same length if shape is one.
func (m *Module) WithScalar(shape, scalar *Type) *Type {
	if shape.IsVector() {
		return m.vectorType(shape.Len, scalar, shape.Scalable)
	}
	return scalar
}

// ArrayType is [n x elem].
func (m *Module) ArrayType(n int, elem *Type) *Type {
	return m.internType(typeKey{kind: ArrayKind, n: n, elem: elem}, Type{Kind: ArrayKind, Len: n, Elem: elem})
}

// StructType is the literal struct of the given fields. It keeps the slice.
func (m *Module) StructType(packed bool, fields ...*Type) *Type {
	return m.internType(typeKey{kind: StructKind, flag: packed, list: m.typeList(fields)},
		Type{Kind: StructKind, Fields: fields, Packed: packed})
}

// FuncType is the type of a function. It keeps the slice.
func (m *Module) FuncType(result *Type, params []*Type, varArg bool) *Type {
	return m.internType(typeKey{kind: FuncKind, flag: varArg, elem: result, list: m.typeList(params)},
		Type{Kind: FuncKind, Elem: result, Fields: params, VarArg: varArg})
}

// Mangled spells a scalar or vector type as the suffix of an intrinsic's name does.
func (t *Type) Mangled() string {
	switch {
	case t.IsVector():
		return "v" + strconv.Itoa(t.Len) + t.Elem.Mangled()
	case t.IsPointer():
		return "p" + strconv.Itoa(t.AddrSpace)
	case t == BFloat:
		return "bf16"
	case t.IsFloat():
		return "f" + strconv.Itoa(t.Bits)
	}
	return t.String()
}
