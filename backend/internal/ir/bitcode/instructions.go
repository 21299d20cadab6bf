package bitcode

import (
	"cmp"
	"strings"

	"github.com/litrun/litrun/backend/internal/ir"
)

const operandBundle = 55

// skippedRecords are the count of blocks, the users of their addresses, and debug information.
var skippedRecords = []uint64{1, 33, 35, 60, 61, 62, 63, 64, 65}

// instructions are by the code of their record. read gives the text, and the type of the result.
var instructions = map[uint64]struct {
	read       func(*body) (string, *typ)
	terminates bool
}{
	2: {read: (*body).binary}, 3: {read: (*body).cast}, 56: {read: (*body).negate}, 58: {read: (*body).freeze},
	6: {read: (*body).extractElement}, 7: {read: (*body).insertElement}, 8: {read: (*body).shuffle},
	26: {read: (*body).extractValue}, 27: {read: (*body).insertValue},
	16: {read: (*body).phi}, 28: {read: (*body).compare}, 29: {read: (*body).choose}, 34: {read: (*body).call},
	19: {read: (*body).alloca}, 43: {read: (*body).elementPointer},
	20: {read: (*body).load}, 41: {read: (*body).load}, 44: {read: (*body).store}, 45: {read: (*body).store},
	36: {read: (*body).fence}, 46: {read: (*body).compareExchange}, 59: {read: (*body).modify},

	10: {read: (*body).ret, terminates: true}, 11: {read: (*body).branch, terminates: true},
	12: {read: (*body).jumpTable, terminates: true}, 15: {read: (*body).unreachable, terminates: true},
}

var (
	wraps     = []string{"nuw", "nsw"}
	exact     = []string{"exact"}
	operators = [...]struct {
		integer, float string
		flags          []string
	}{
		{"add", "fadd", wraps}, {"sub", "fsub", wraps}, {"mul", "fmul", wraps}, {"udiv", "", exact},
		{"sdiv", "fdiv", exact}, {"urem", "", nil}, {"srem", "frem", nil}, {"shl", "", wraps}, {"lshr", "", exact},
		{"ashr", "", exact}, {"and", "", nil}, {"or", "", []string{"disjoint"}}, {"xor", "", nil},
	}
	casts = strings.Fields("trunc zext sext fptoui fptosi uitofp sitofp fptrunc fpext ptrtoint inttoptr bitcast " +
		"addrspacecast")
	modifications = strings.Fields("xchg add sub and nand or xor max min umax umin fadd fsub fmax fmin uinc_wrap " +
		"udec_wrap usub_cond usub_sat fmaximum fminimum")
)

func fastMath(bits uint64) string {
	return keywords(bits, "fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc")
}

func (b *body) binary() (string, *typ) {
	x, t := b.withType()
	operands, operator := list(x, b.bare()), operators[b.rec.next()]
	if t.float {
		return spaced(operator.float, fastMath(b.rec.next()), operands), t
	}
	return spaced(operator.integer, keywords(b.rec.next(), operator.flags...), operands), t
}

func (b *body) cast() (string, *typ) {
	x, from := b.withType()
	to, name := b.typ(), casts[b.rec.next()]
	flags := b.rec.next()
	switch {
	case name == "trunc":
		name = spaced(name, keywords(flags, wraps...))
	case from.float:
		name = spaced(name, fastMath(flags))
	default:
		name = spaced(name, keywords(flags, "nneg"))
	}
	return spaced(name, x, "to", to.text), to
}

func (b *body) negate() (string, *typ) {
	x, t := b.withType()
	b.rec.next() // there is one operation
	return spaced("fneg", fastMath(b.rec.next()), x), t
}

func (b *body) freeze() (string, *typ) {
	x, t := b.withType()
	return "freeze " + x, t
}

func (b *body) extractElement() (string, *typ) {
	x, t := b.withType()
	return "extractelement " + list(x, b.rest()), t.elem
}

func (b *body) insertElement() (string, *typ) {
	x, t := b.withType()
	return "insertelement " + list(x, t.elem.text+" "+b.bare(), b.rest()), t
}

func (b *body) shuffle() (string, *typ) {
	x, t := b.withType()
	y := t.text + " " + b.bare()
	mask, shape := b.withType()
	return "shufflevector " + list(x, y, mask), vector(shape.lanes, t.elem)
}

// indices spells the rest of the record as the path to a member, and gives the type of that.
func (b *body) indices(t *typ) (string, *typ) {
	var path []string
	for _, index := range b.rec.ops {
		path, t = append(path, itoa(index)), t.member(index)
	}
	return list(path...), t
}

func (b *body) extractValue() (string, *typ) {
	x, t := b.withType()
	path, member := b.indices(t)
	return "extractvalue " + list(x, path), member
}

func (b *body) insertValue() (string, *typ) {
	x, t := b.withType()
	member, _ := b.withType()
	path, _ := b.indices(t)
	return "insertvalue " + list(x, member, path), t
}

func (b *body) phi() (string, *typ) {
	t := b.typ()
	var inputs []string
	for len(b.rec.ops) > 1 {
		input := b.spell(b.relative(uint64(signed(b.rec.next()))))
		inputs = append(inputs, "["+input+", %"+blockMark(b.rec.next())+"]")
	}
	return spaced("phi", fastMath(b.rec.next()), t.text, list(inputs...)), t
}

func (b *body) compare() (string, *typ) {
	x, t := b.withType()
	operands, predicate := list(x, b.bare()), ir.Predicate(b.rec.next()).String()
	if t.float {
		return spaced("fcmp", fastMath(b.rec.next()), predicate, operands), vector(t.lanes, boolean)
	}
	return spaced("icmp", keywords(b.rec.next(), "samesign"), predicate, operands), vector(t.lanes, boolean)
}

func (b *body) choose() (string, *typ) {
	yes, t := b.withType()
	no := t.text + " " + b.bare()
	condition, _ := b.withType()
	return spaced("select", fastMath(b.rec.next()), list(condition, yes, no)), t
}

func (b *body) call() (string, *typ) {
	const tail, mustTail, noTail, hasFastMath, conventionMask = 1, 1 << 14, 1 << 16, 1 << 17, 0x3ff
	attrs, flags, liberties := b.lists[b.rec.next()], b.rec.next(), ""
	if flags&hasFastMath != 0 {
		liberties = fastMath(b.rec.next())
	}
	sig := b.typ()
	callee, at := b.withType()
	var args []string
	for i := 0; len(b.rec.ops) > 0; i++ {
		var text string
		var t *typ
		switch {
		case i >= len(sig.fields):
			text, t = b.withType()
			text = text[len(t.text):]
		case sig.fields[i] == metadataType:
			text, t = b.metadata[b.relative(b.rec.next())], metadataType
		default:
			text, t = b.bare(), sig.fields[i]
		}
		args = append(args, spaced(t.text, attrs[uint64(i)+1], text))
	}
	bundles := when(b.bundles != nil, "["+list(b.bundles...)+"]")
	b.bundles = nil
	kind := cmp.Or(when(flags&mustTail != 0, "musttail"), when(flags&tail != 0, "tail"),
		when(flags&noTail != 0, "notail"))
	return spaced(kind, "call", liberties, callingConvention(flags>>1&conventionMask), attrs[0],
		strings.TrimPrefix(at.text, "ptr"), sig.text, callee[len(at.text)+1:]+"("+list(args...)+")",
		attrs[functionIndex], bundles), sig.elem
}

func (b *body) alloca() (string, *typ) {
	t, _ := b.typ(), b.typ()
	count, flags := b.typed(b.rec.next()), b.rec.next()
	space := b.stackSpace
	if len(b.rec.ops) > 0 {
		space = b.rec.next()
	}
	return "alloca " + list(t.text, count) + alignment(", ", flags&31|flags>>8&7<<5) +
		", addrspace(" + itoa(space) + ")", pointer(space)
}

func (b *body) elementPointer() (string, *typ) {
	flags, element := stepFlags(b.rec.next()), b.typ()
	base, t := b.withType()
	operands := []string{element.text, base}
	for len(b.rec.ops) > 0 {
		index, shape := b.withType()
		operands = append(operands, index)
		if t.lanes == 0 {
			t = vector(shape.lanes, t)
		}
	}
	return spaced("getelementptr", flags, list(operands...)), t
}

// ordering takes the ordering and the scope of an atomic instruction, which other ones lack.
func (b *body) ordering() string {
	if len(b.rec.ops) == 0 {
		return ""
	}
	ordering, scope := ir.Ordering(b.rec.next()).String(), b.syncScopes[b.rec.next()]
	return spaced(when(scope != "", "syncscope("+quoted(scope)+")"), ordering)
}

func (b *body) access(name, operands string) string {
	align, volatile := alignment(", ", b.rec.next()), keywords(b.rec.next(), "volatile")
	ordering := b.ordering()
	return spaced(name, when(ordering != "", "atomic"), volatile, operands, ordering) + align
}

func (b *body) load() (string, *typ) {
	address, _ := b.withType()
	t := b.typ()
	return b.access("load", list(t.text, address)), t
}

func (b *body) store() (string, *typ) {
	address, _ := b.withType()
	x, _ := b.withType()
	return b.access("store", list(x, address)), voidType
}

func (b *body) fence() (string, *typ) { return "fence " + b.ordering(), voidType }

func (b *body) compareExchange() (string, *typ) {
	address, _ := b.withType()
	expected, t := b.withType()
	operands, volatile := list(address, expected, t.text+" "+b.bare()), keywords(b.rec.next(), "volatile")
	orderings := b.ordering() + " " + ir.Ordering(b.rec.next()).String()
	return spaced("cmpxchg", keywords(b.rec.next(), "weak"), volatile, operands, orderings) +
		alignment(", ", b.rec.next()), structure(false, t, boolean)
}

func (b *body) modify() (string, *typ) {
	address, _ := b.withType()
	x, t := b.withType()
	operation := modifications[b.rec.next()]
	return spaced("atomicrmw", keywords(b.rec.next(), "volatile"), operation, list(address, x), b.ordering()) +
		alignment(", ", b.rec.next()), t
}

func (b *body) ret() (string, *typ) { return "ret " + cmp.Or(b.rest(), "void"), voidType }

func (b *body) unreachable() (string, *typ) { return "unreachable", voidType }

func (b *body) branch() (string, *typ) {
	to := b.label()
	if len(b.rec.ops) > 0 {
		to = list(to, b.label())
		to = list("i1 "+b.bare(), to)
	}
	return "br " + to, voidType
}

func (b *body) jumpTable() (string, *typ) {
	text := []string{"switch", b.typ().text, b.bare() + ",", b.label(), "["}
	for len(b.rec.ops) > 0 {
		text = append(text, b.typed(b.rec.next())+",", b.label())
	}
	return spaced(text...) + " ]", voidType
}
