package ir

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/litrun/litrun/backend/internal/hashed"
)

// ConstKind tells the forms of constant apart.
type ConstKind uint8

// The kinds of constant.
const (
	ConstInt   ConstKind = iota
	ConstFloat           // Bits holds the encoding in the type's own format
	ConstNull            // a null pointer, or the token none
	ConstZero            // a vector, array or struct of zeros
	ConstUndef
	ConstPoison
	ConstAggregate    // a vector, array or struct of Elems, not all zero, all undef or all poison
	ConstBytes        // an array of i8 written as a string
	ConstExpr         // Expr, an instruction outside any block
	ConstBlockAddress // Elems holds the function and the block
)

// Const is a constant other than a symbol's address. Constants are unique within a module, so == compares them.
type Const struct {
	Kind  ConstKind
	entry entry
	Ty    *Type
	Bits  uint64   // the low 64 bits of an integer or float, zero-extended
	Wide  *big.Int // all the bits, unsigned, if the type is wider than 64
	Elems []Value
	Bytes string
	Expr  *Instr
}

// Type is the constant's type.
func (c *Const) Type() *Type { return c.Ty }

// Int64 is an integer sign-extended, or cut, to 64 bits.
func (c *Const) Int64() int64 {
	shift := max(64-c.Ty.Bits, 0)
	return int64(c.Bits<<shift) >> shift
}

// Big returns the bits of an integer or float as a new unsigned number.
func (c *Const) Big() *big.Int {
	if c.Wide != nil {
		return new(big.Int).Set(c.Wide)
	}
	return new(big.Int).SetUint64(c.Bits)
}

// Float64 is the value of a half, bfloat, float or double.
func (c *Const) Float64() float64 { return FloatFromBits(c.Ty, c.Bits) }

// IsZero reports whether every bit of the constant is zero.
func (c *Const) IsZero() bool {
	switch c.Kind {
	case ConstInt, ConstFloat:
		return c.Bits == 0 && (c.Wide == nil || c.Wide.Sign() == 0)
	case ConstNull, ConstZero:
		return true
	}
	return false
}

// IsUndef reports whether the constant is undef or poison.
func (c *Const) IsUndef() bool { return c.Kind == ConstUndef || c.Kind == ConstPoison }

// constKey identifies a constant. A list of operands is keyed by its last link in a chain of prefixes.
type constKey struct {
	kind     ConstKind
	ty, elem *Type
	bits     uint64
	text     string
	last     Value
	list     *Const
}

// internConst gives the constant with a key. If it is new, the caller fills in all but its kind and its type.
func (m *Module) internConst(key constKey) (c *Const, isNew bool) {
	sum := hashed.Sum(key.kind).Add(key.ty.hash()).Add(key.bits)
	if key.text != "" {
		sum = sum.AddText(key.text)
	}
	if key.last != nil {
		sum = sum.Add(uint64(m.number(key.last)))
	}
	if key.list != nil {
		sum = sum.Add(uint64(m.number(key.list))).Add(key.elem.hash())
	}
	found := m.consts.At(sum, key)
	if isNew = *found == nil; isNew {
		*found = &Const{Kind: key.kind, Ty: key.ty}
	}
	return *found, isNew
}

// plainConst gives a constant that has nothing but a kind and a type.
func (m *Module) plainConst(kind ConstKind, t *Type) *Const {
	c, _ := m.internConst(constKey{kind: kind, ty: t})
	return c
}

func (m *Module) valueList(values []Value) *Const {
	var link *Const
	for _, v := range values {
		link, _ = m.internConst(constKey{last: v, list: link})
	}
	return link
}

// Int is the integer v, sign-extended or cut to the width of t; for a vector type, a splat of it.
func (m *Module) Int(t *Type, v int64) *Const {
	switch {
	case t.IsVector():
		return m.Splat(t, m.Int(t.Elem, v))
	case t.Bits > 64:
		return m.FromBig(t, big.NewInt(v))
	}
	return m.FromBits(t, uint64(v))
}

// IsInt reports whether c is what Int gives for its type and v.
func (m *Module) IsInt(c *Const, v int64) bool {
	if c.Kind == ConstInt && c.Wide == nil {
		return (c.Bits^uint64(v))<<(64-c.Ty.Bits) == 0
	}
	return c == m.Int(c.Ty, v)
}

// Bool gives true or false.
func (m *Module) Bool(v bool) *Const {
	if v {
		return m.Int(I1, 1)
	}
	return m.Int(I1, 0)
}

func scalarKind(t *Type) ConstKind {
	if t.IsFloat() {
		return ConstFloat
	}
	return ConstInt
}

// FromBits is the integer or float of type t whose encoding is bits.
func (m *Module) FromBits(t *Type, bits uint64) *Const {
	if t.Bits > 64 {
		return m.FromBig(t, new(big.Int).SetUint64(bits))
	}
	bits &= math.MaxUint64 >> (64 - t.Bits)
	c, isNew := m.internConst(constKey{kind: scalarKind(t), ty: t, bits: bits})
	if isNew {
		c.Bits = bits
	}
	return c
}

// FromBig is the integer or float of type t whose encoding is v in two's complement.
func (m *Module) FromBig(t *Type, v *big.Int) *Const {
	mask := new(big.Int).Lsh(big.NewInt(1), uint(t.Bits))
	v = mask.And(v, mask.Sub(mask, big.NewInt(1)))
	low := new(big.Int).And(v, new(big.Int).SetUint64(math.MaxUint64)).Uint64()
	if t.Bits <= 64 {
		return m.FromBits(t, low)
	}
	c, isNew := m.internConst(constKey{kind: scalarKind(t), ty: t, text: string(v.Bytes())})
	if isNew {
		c.Bits, c.Wide = low, v
	}
	return c
}

// Float is v rounded to a half, bfloat, float or double; for a vector type, a splat of it.
func (m *Module) Float(t *Type, v float64) *Const {
	if t.IsVector() {
		return m.Splat(t, m.Float(t.Elem, v))
	}
	return m.FromBits(t, FloatToBits(t, v))
}

// Zero is the constant of type t with no bit set.
func (m *Module) Zero(t *Type) *Const {
	switch {
	case t.IsInt() || t.IsFloat():
		return m.FromBits(t, 0)
	case t.IsPointer() || t == Token:
		return m.plainConst(ConstNull, t)
	}
	return m.plainConst(ConstZero, t)
}

// Undef is undef of type t.
func (m *Module) Undef(t *Type) *Const {
	return m.plainConst(ConstUndef, t)
}

// Poison is poison of type t.
func (m *Module) Poison(t *Type) *Const {
	return m.plainConst(ConstPoison, t)
}

// Splat is the vector of type t whose elements are all elem.
func (m *Module) Splat(t *Type, elem Value) *Const {
	return m.Aggregate(t, slices.Repeat([]Value{elem}, t.Len))
}

// Aggregate is the vector, array or struct of type t with the given constant members. It keeps the slice.
func (m *Module) Aggregate(t *Type, elems []Value) *Const {
	zero := true
	undef := true
	poison := true
	for _, v := range elems {
		c, ok := v.(*Const)
		zero = zero && ok && c.IsZero()
		undef = undef && ok && c.Kind == ConstUndef
		poison = poison && ok && c.Kind == ConstPoison
	}
	switch {
	case zero:
		return m.Zero(t)
	case undef:
		return m.Undef(t)
	case poison:
		return m.Poison(t)
	}
	c, isNew := m.internConst(constKey{kind: ConstAggregate, ty: t, list: m.valueList(elems)})
	if isNew {
		c.Elems = elems
	}
	return c
}

// Expr is the constant expression that the instruction, whose operands are constants, computes.
func (m *Module) Expr(in *Instr) *Const {
	key := constKey{
		kind: ConstExpr, ty: in.Ty, bits: uint64(in.Flags)<<8 | uint64(in.Op), elem: in.Elem,
		list: m.valueList(in.Args),
	}
	if in.Indices != nil {
		key.text = fmt.Sprint(in.Indices)
	}
	c, isNew := m.internConst(key)
	if isNew {
		c.Expr = in
	}
	return c
}

// Elem is member i of a constant vector, array or struct. It is nil for an expression or an index out of range.
func (m *Module) Elem(c *Const, i int) Value {
	t := c.Ty.ElemAt(i)
	if t == nil {
		return nil
	}
	switch c.Kind {
	case ConstZero:
		return m.Zero(t)
	case ConstUndef:
		return m.Undef(t)
	case ConstPoison:
		return m.Poison(t)
	case ConstAggregate:
		return c.Elems[i]
	case ConstBytes:
		return m.FromBits(I8, uint64(c.Bytes[i]))
	}
	return nil
}

// String is the constant as an operand, without its type.
func (c *Const) String() string {
	switch c.Kind {
	case ConstInt:
		return c.intString()
	case ConstFloat:
		if c.Wide != nil {
			return wideFloatString(c)
		}
		return FormatFloat(c.Ty, c.Bits)
	case ConstNull:
		if c.Ty == Token {
			return "none"
		}
		return "null"
	case ConstZero:
		return "zeroinitializer"
	case ConstUndef:
		return "undef"
	case ConstPoison:
		return "poison"
	case ConstBytes:
		return "c" + Quote(c.Bytes)
	case ConstBlockAddress:
		return fmt.Sprintf("blockaddress(%s, %s)", c.Elems[0], c.Elems[1])
	case ConstExpr:
		return exprString(c.Expr)
	}
	return c.aggregateString()
}

func (c *Const) intString() string {
	switch {
	case c.Ty == I1:
		return strconv.FormatBool(c.Bits != 0)
	case c.Wide == nil:
		return strconv.FormatInt(c.Int64(), 10)
	case c.Wide.Bit(c.Ty.Bits-1) == 0:
		return c.Wide.String()
	}
	modulus := new(big.Int).Lsh(big.NewInt(1), uint(c.Ty.Bits))
	return modulus.Sub(c.Wide, modulus).String()
}

func (c *Const) aggregateString() string {
	switch c.Ty.Kind {
	case ArrayKind:
		return "[" + typedList(c.Elems) + "]"
	case StructKind:
		return braces(typedList(c.Elems), c.Ty.Packed)
	}
	first, ok := c.Elems[0].(*Const)
	if ok && first.Kind <= ConstFloat && !slices.ContainsFunc(c.Elems, func(v Value) bool { return v != c.Elems[0] }) {
		return "splat (" + typedList(c.Elems[:1]) + ")"
	}
	return "<" + typedList(c.Elems) + ">"
}

func exprString(in *Instr) string {
	s, flags := in.Op.String(), in.Flags
	if flags.Has(InBounds) {
		flags &^= NUSW
	}
	for i, name := range flagNames {
		if flags.Has(1 << i) {
			s += " " + name
		}
	}
	s += " ("
	if in.Elem != nil {
		s += in.Elem.String() + ", "
	}
	s += typedList(in.Args)
	if in.Op.IsCast() {
		s += " to " + in.Ty.String()
	}
	return s + ")"
}

func typedList(values []Value) string {
	parts := make([]string, len(values))
	for i, v := range values {
		parts[i] = fmt.Sprint(v.Type(), " ", v)
	}
	return strings.Join(parts, ", ")
}

// QuoteName spells a name as it stands after % or @: in quotes unless it is a plain identifier.
func QuoteName(name string) string {
	for i := range len(name) {
		if c := name[i]; !isWordByte(c) || c == '$' || i == 0 && isDigit(c) {
			return Quote(name)
		}
	}
	return name
}

// Quote spells s as an IR string literal.
func Quote(s string) string {
	out := append(make([]byte, 0, 64), '"')
	for i := range len(s) {
		switch c := s[i]; {
		case c == '\\':
			out = append(out, `\\`...)
		case c < ' ' || c > '~' || c == '"':
			const digits = "0123456789ABCDEF"
			out = append(out, '\\', digits[c/16], digits[c%16])
		default:
			out = append(out, c)
		}
	}
	return string(append(out, '"'))
}
