package bitcode

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// value is anything with a number: a symbol, a constant, a parameter or a result.
type value struct {
	typ  *typ
	text string
	// pending is the record of a constant that is not spelled yet, since it may name later ones.
	pending *record
}

// The records of constants.
const (
	constantType      = 1
	constantNull      = 2
	constantUndef     = 3
	constantInteger   = 4
	constantWide      = 5
	constantFloat     = 6
	constantAggregate = 7
	constantString    = 8
	constantCString   = 9
	constantBinary    = 10
	constantCast      = 11
	constantOldGEP    = 12
	constantInBounds  = 20
	constantData      = 22
	constantPoison    = 26
	constantAssembly  = 30
	constantGEP       = 32
)

func (r *reader) readConstants(b *block) {
	t := &typ{text: "i32", bits: 32}
	for rec := range b.within(constantsBlock) {
		if rec.code == constantType {
			t = r.types[rec.ops[0]]
		} else {
			r.values = append(r.values, &value{typ: t, pending: &rec})
		}
	}
}

func (r *reader) operand(id uint64) string {
	const deepest = 256
	v := r.values[id]
	if rec := v.pending; rec != nil {
		v.pending = nil
		r.depth++
		if r.depth > deepest {
			unsupported("constants that are nested more than %d deep", deepest)
		}
		v.text = r.constant(v.typ, *rec)
		r.depth--
	}
	return r.spend(v.text)
}

func (r *reader) typed(id uint64) string { return r.spend(r.values[id].typ.text) + " " + r.operand(id) }

func (r *reader) constant(t *typ, rec record) string {
	switch rec.code {
	case constantNull:
		return zero(t)
	case constantUndef:
		return "undef"
	case constantPoison:
		return "poison"
	case constantInteger, constantFloat, constantWide:
		if t.lanes > 0 {
			return "splat (" + t.elem.text + " " + r.constant(t.elem, rec) + ")"
		}
		return number(t, rec)
	case constantString, constantCString:
		return "c" + quoted(characters(rec.ops)+when(rec.code == constantCString, "\x00"))
	case constantAggregate, constantData:
		elements := make([]string, len(rec.ops))
		for i, op := range rec.ops {
			if rec.code == constantData {
				elements[i] = t.elem.text + " " + scalar(t.elem, op)
			} else {
				elements[i] = r.typed(op)
			}
		}
		return t.open + strings.Join(elements, ", ") + t.end
	case constantBinary:
		return operators[rec.ops[0]].integer + " (" + r.typed(rec.ops[1]) + ", " + r.typed(rec.ops[2]) + ")"
	case constantCast:
		return casts[rec.ops[0]] + " (" + r.typed(rec.ops[2]) + " to " + t.text + ")"
	case constantGEP, constantOldGEP, constantInBounds:
		parts, flags := []string{r.types[rec.next()].text}, when(rec.code == constantInBounds, "inbounds")
		if rec.code == constantGEP {
			flags = stepFlags(rec.next())
		}
		for pair := range slices.Chunk(rec.ops, 2) {
			parts = append(parts, r.typed(pair[1]))
		}
		return spaced("getelementptr", flags, "("+strings.Join(parts, ", ")+")")
	case constantAssembly:
		_, flags := rec.next(), rec.next()
		return spaced("asm", keywords(flags, "sideeffect", "alignstack", "inteldialect", "unwind"),
			quoted(rec.take(rec.next()))+",", quoted(rec.take(rec.next())))
	}
	unsupported("bitcode with a constant of kind %d", rec.code)
	return ""
}

func zero(t *typ) string {
	switch {
	case t.bits > 0 && t.bits <= 64:
		return scalar(t, 0)
	case strings.HasPrefix(t.text, "ptr"):
		return "null"
	}
	return "zeroinitializer"
}

func number(t *typ, rec record) string {
	switch {
	case t.float && t.bits > 64:
		return fmt.Sprintf("0xL%016X%016X", rec.ops[0], rec.ops[1])
	case t.float:
		return scalar(t, rec.ops[0])
	case rec.code == constantInteger:
		return scalar(t, uint64(signed(rec.ops[0])))
	}
	n := new(big.Int)
	for _, word := range slices.Backward(rec.ops) {
		n.Lsh(n, 64).Or(n, new(big.Int).SetUint64(uint64(signed(word))))
	}
	return n.String()
}

// scalar spells the bits of an integer or a float. A float is written as the double of the same value.
func scalar(t *typ, bits uint64) string {
	const exponent = 0xff << 23
	switch {
	case t.bits == 1:
		return strconv.FormatBool(bits != 0)
	case !t.float:
		unused := 64 - min(t.bits, 64)
		return strconv.FormatInt(int64(bits<<unused)>>unused, 10)
	case t.text == "half":
		return fmt.Sprintf("0xH%04X", bits)
	case t.text == "bfloat":
		return fmt.Sprintf("0xR%04X", bits)
	case t.bits == 32 && bits&exponent == exponent: // converting a NaN would make it quiet
		bits = bits>>31<<63 | 0x7ff<<52 | bits&(1<<23-1)<<29
	case t.bits == 32:
		bits = math.Float64bits(float64(math.Float32frombits(uint32(bits))))
	}
	return fmt.Sprintf("0x%016X", bits)
}

// keywords gives the names of the bits that are set, from the lowest.
func keywords(bits uint64, names ...string) string {
	set := make([]string, len(names))
	for i, name := range names {
		set[i] = when(bits>>i&1 != 0, name)
	}
	return spaced(set...)
}

func stepFlags(bits uint64) string {
	return spaced(when(bits&1 != 0, "inbounds"), when(bits&3 == 2, "nusw"), when(bits&4 != 0, "nuw"))
}
