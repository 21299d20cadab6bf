// Package ir holds LLVM IR: its types, values and metadata, the data layout, and a parser for the textual form.
package ir

import (
	"slices"
	"strconv"
	"strings"

	"github.com/litrun/litrun/backend/internal/hashed"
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
	number    int32   // zero for those that every module shares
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

// keywordTypes and typeKeywords are by kind.
var (
	keywordTypes = [...]*Type{
		VoidKind: Void, HalfKind: Half, BFloatKind: BFloat, FloatKind: Float, DoubleKind: Double, X86FP80Kind: X86FP80,
		FP128Kind: FP128, PPCFP128Kind: PPCFP128, LabelKind: Label, MetadataKind: MetadataType, TokenKind: Token,
	}
	typeKeywords = []string{
		VoidKind: "void", HalfKind: "half", BFloatKind: "bfloat", FloatKind: "float", DoubleKind: "double",
		X86FP80Kind: "x86_fp80", FP128Kind: "fp128", PPCFP128Kind: "ppc_fp128", LabelKind: "label",
		MetadataKind: "metadata", TokenKind: "token",
	}
)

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

func (t *Type) String() string { return string(t.append(make([]byte, 0, 64))) }

func (t *Type) append(out []byte) []byte {
	switch t.Kind {
	case IntKind:
		return strconv.AppendInt(append(out, 'i'), int64(t.Bits), 10)
	case PointerKind:
		if t.AddrSpace == 0 {
			return append(out, "ptr"...)
		}
		return append(strconv.AppendInt(append(out, "ptr addrspace("...), int64(t.AddrSpace), 10), ')')
	case VectorKind:
		out = append(out, '<')
		if t.Scalable {
			out = append(out, "vscale x "...)
		}
		return append(t.appendElements(out), '>')
	case ArrayKind:
		return append(t.appendElements(append(out, '[')), ']')
	case StructKind:
		if t.Name != "" {
			return append(append(out, '%'), QuoteName(t.Name)...)
		}
		return append(out, braces(joinTypes(t.Fields), t.Packed)...)
	case FuncKind:
		params := joinTypes(t.Fields)
		if t.VarArg && params != "" {
			params += ", "
		}
		if t.VarArg {
			params += "..."
		}
		return append(t.Elem.append(out), " ("+params+")"...)
	case TargetKind:
		return append(out, t.Name...)
	}
	return append(out, typeKeywords[t.Kind]...)
}

func (t *Type) appendElements(out []byte) []byte {
	return t.Elem.append(append(strconv.AppendInt(out, int64(t.Len), 10), " x "...))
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

// typeKey identifies a type.
type typeKey struct {
	kind TypeKind
	flag bool
	n    int
	elem *Type
	name string
}

// hash is zero for nil.
func (t *Type) hash() uint64 {
	if t == nil {
		return 0
	}
	return uint64(t.number)<<32 | uint64(t.Bits)<<8 | uint64(t.Kind)
}

func (m *Module) newType(kind TypeKind) *Type {
	m.entered++
	return &Type{Kind: kind, number: m.entered}
}

// internType gives the type with a key. If it is new, the caller fills in all but its kind.
func (m *Module) internType(key typeKey) (t *Type, isNew bool) {
	sum := hashed.Sum(key.kind).Add(key.elem.hash()).Add(uint64(key.n)).AddText(key.name)
	found := m.types.At(sum, key)
	if isNew = *found == nil; isNew {
		*found = m.newType(key.kind)
	}
	return *found, isNew
}

// internWithFields is internType for a type with fields, which it fills in. Their hash becomes the key's n.
func (m *Module) internWithFields(key typeKey, fields []*Type) (t *Type, isNew bool) {
	var sum hashed.Sum
	for _, field := range fields {
		sum = sum.Add(field.hash())
	}
	for key.n = int(sum); ; key.n++ {
		if t, isNew = m.internType(key); isNew {
			t.Fields = append(t.Fields, fields...)
		}
		if slices.Equal(t.Fields, fields) {
			return t, isNew
		}
	}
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
	t, isNew := m.internType(typeKey{kind: IntKind, n: bits})
	if isNew {
		t.Bits = bits
	}
	return t
}

// PointerType is the pointer type of an address space.
func (m *Module) PointerType(addrSpace int) *Type {
	low := addrSpace < len(m.pointers)
	if low && m.pointers[addrSpace] != nil {
		return m.pointers[addrSpace]
	}
	t, isNew := m.internType(typeKey{kind: PointerKind, n: addrSpace})
	if isNew {
		t.AddrSpace = addrSpace
	}
	if low {
		m.pointers[addrSpace] = t
	}
	return t
}

// MayPointInto is false if the module has no pointer into an address space.
func (m *Module) MayPointInto(addrSpace int) bool {
	return addrSpace >= len(m.pointers) || m.pointers[addrSpace] != nil
}

// NamesBFloat reports whether that type stands in the module's text.
func (m *Module) NamesBFloat() bool { return m.bfloat }

// VectorType is <n x elem>.
func (m *Module) VectorType(n int, elem *Type) *Type { return m.vectorType(n, elem, false) }

func (m *Module) vectorType(n int, elem *Type, scalable bool) *Type {
	t, isNew := m.internType(typeKey{kind: VectorKind, n: n, elem: elem, flag: scalable})
	if isNew {
		t.Len, t.Elem, t.Scalable = n, elem, scalable
	}
	return t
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
	t, isNew := m.internType(typeKey{kind: ArrayKind, n: n, elem: elem})
	if isNew {
		t.Len, t.Elem = n, elem
	}
	return t
}

// StructType is the literal struct of the given fields.
func (m *Module) StructType(packed bool, fields ...*Type) *Type {
	t, isNew := m.internWithFields(typeKey{kind: StructKind, flag: packed}, fields)
	if isNew {
		t.Packed = packed
	}
	return t
}

// FuncType is the type of a function.
func (m *Module) FuncType(result *Type, params []*Type, varArg bool) *Type {
	t, isNew := m.internWithFields(typeKey{kind: FuncKind, flag: varArg, elem: result}, params)
	if isNew {
		t.Elem, t.VarArg = result, varArg
	}
	return t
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
