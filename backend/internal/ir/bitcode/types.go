package bitcode

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// typ is a type, with as much of its structure as the types of results depend on.
type typ struct {
	text string
	// elem is the element, or a function's result; fields are the members, or a function's parameters.
	elem     *typ
	fields   []*typ
	lanes    uint64
	bits     uint64
	float    bool
	variadic bool
	// open and end enclose an aggregate constant.
	open, end string
}

var (
	boolean      = &typ{text: "i1", bits: 1}
	voidType     = &typ{text: "void"}
	metadataType = &typ{text: "metadata"}
	plainTypes   = map[uint64]*typ{
		2: voidType, 5: {text: "label"}, 16: metadataType, 22: {text: "token"},
		3: {text: "float", bits: 32, float: true}, 4: {text: "double", bits: 64, float: true},
		10: {text: "half", bits: 16, float: true}, 23: {text: "bfloat", bits: 16, float: true},
		14: {text: "fp128", bits: 128, float: true},
	}
)

func pointer(space uint64) *typ {
	return &typ{text: "ptr" + when(space != 0, " addrspace("+itoa(space)+")")}
}

// vector gives a vector of so many lanes, or for none the element itself.
func vector(lanes uint64, elem *typ) *typ {
	if lanes == 0 {
		return elem
	}
	return &typ{
		text: "<" + itoa(lanes) + " x " + elem.text + ">",
		elem: elem, lanes: lanes, float: elem.float, open: "<", end: ">",
	}
}

func typeList(types []*typ) []string {
	texts := make([]string, len(types))
	for i, t := range types {
		texts[i] = t.text
	}
	return texts
}

func structure(packed bool, members ...*typ) *typ {
	t := &typ{fields: members, open: when(packed, "<") + "{", end: "}" + when(packed, ">")}
	t.text = t.open + strings.Join(typeList(members), ", ") + t.end
	return t
}

func (t *typ) member(i uint64) *typ {
	if t.elem != nil {
		return t.elem
	}
	return t.fields[i]
}

// The records of types, but for those in plainTypes.
const (
	typeCount       = 1
	typeOpaque      = 6
	typeInteger     = 7
	typeArray       = 11
	typeVector      = 12
	typeStruct      = 18
	typeName        = 19
	typeNamedStruct = 20
	typeFunction    = 21
	typePointer     = 25
	typeOfTarget    = 26
)

func (r *reader) typesAt(ids []uint64) []*typ {
	types := make([]*typ, len(ids))
	for i, id := range ids {
		types[i] = r.types[id]
		r.spend(types[i].text)
	}
	return types
}

func (r *reader) readTypes(m *block) {
	name := ""
	for rec := range m.within(typesBlock) {
		t := plainTypes[rec.code]
		switch rec.code {
		case typeCount:
			continue
		case typeName:
			name = characters(rec.ops)
			continue
		case typeInteger:
			t = &typ{text: "i" + itoa(rec.ops[0]), bits: rec.ops[0]}
		case typePointer:
			t = pointer(rec.ops[0])
		case typeVector:
			t = vector(rec.ops[0], r.typesAt(rec.ops[1:2])[0])
		case typeArray:
			t = &typ{elem: r.typesAt(rec.ops[1:2])[0], open: "[", end: "]"}
			t.text = "[" + itoa(rec.ops[0]) + " x " + t.elem.text + "]"
		case typeStruct:
			t = structure(rec.ops[0] != 0, r.typesAt(rec.ops[1:])...)
		case typeNamedStruct, typeOpaque:
			t = structure(rec.ops[0] != 0, r.typesAt(rec.ops[1:])...)
			body := cmp.Or(when(rec.code == typeOpaque, "opaque"), t.text)
			t.text = "%" + quoted(cmp.Or(name, "anonymous."+strconv.Itoa(len(r.types))))
			r.line(t.text, "= type", body)
		case typeFunction:
			t = &typ{variadic: rec.ops[0] != 0, elem: r.types[rec.ops[1]], fields: r.typesAt(rec.ops[2:])}
			params := append(typeList(t.fields), slices.Repeat([]string{"..."}, int(rec.ops[0]&1))...)
			t.text = t.elem.text + " (" + strings.Join(params, ", ") + ")"
		case typeOfTarget:
			count := rec.next()
			params := append([]string{quoted(name)}, typeList(r.typesAt(rec.ops[:count]))...)
			for _, n := range rec.ops[count:] {
				params = append(params, itoa(n))
			}
			t = &typ{text: "target(" + strings.Join(params, ", ") + ")"}
		}
		if t == nil {
			unsupported("bitcode with a type of kind %d", rec.code)
		}
		r.types, name = append(r.types, t), ""
	}
}
