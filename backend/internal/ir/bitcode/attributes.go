package bitcode

import (
	"fmt"
	"slices"
)

// functionIndex is where a list has the function's own attributes. The result's are at 0, and the parameters follow.
const functionIndex = 1<<32 - 1

// attributeNames are by the number of an attribute. One that has no name here is left out.
var attributeNames = map[uint64]string{
	1: "align", 2: "alwaysinline", 3: "byval", 4: "inlinehint", 5: "inreg", 6: "minsize", 7: "naked", 8: "nest",
	9: "noalias", 10: "nobuiltin", 11: "nocapture", 12: "noduplicate", 13: "noimplicitfloat", 14: "noinline",
	17: "noreturn", 18: "nounwind", 19: "optsize", 20: "readnone", 21: "readonly", 22: "returned", 23: "returns_twice",
	24: "signext", 25: "alignstack", 26: "ssp", 27: "sspreq", 28: "sspstrong", 29: "sret", 30: "sanitize_address",
	34: "zeroext", 35: "builtin", 36: "cold", 37: "optnone", 38: "inalloca", 39: "nonnull", 41: "dereferenceable",
	42: "dereferenceable_or_null", 43: "convergent", 44: "safestack", 45: "argmemonly", 48: "norecurse",
	52: "writeonly", 53: "speculatable", 54: "strictfp", 60: "immarg", 61: "willreturn", 62: "nofree", 63: "nosync",
	65: "preallocated", 66: "nomerge", 67: "null_pointer_is_valid", 68: "noundef", 69: "byref", 70: "mustprogress",
	71: "nocallback", 72: "hot", 77: "elementtype", 86: "memory", 87: "nofpclass", 92: "range",
}

// The ways in which an attribute is written.
const (
	bareAttribute   = 0
	numberAttribute = 1
	keyAttribute    = 3
	pairAttribute   = 4
	noTypeAttribute = 5
	typeAttribute   = 6
	rangeAttribute  = 7
	rangesAttribute = 8
)

func (r *reader) readAttributes(m *block) {
	type group struct {
		index uint64
		text  string
	}
	groups := map[uint64]group{}
	for rec := range m.within(attributeGroups) {
		id, index := rec.next(), rec.next()
		var texts []string
		for len(rec.ops) > 0 {
			texts = append(texts, r.attribute(&rec))
		}
		groups[id] = group{index, spaced(texts...)}
	}
	r.lists = []map[uint64]string{nil}
	for rec := range m.within(attributeLists) {
		list := map[uint64]string{}
		for _, id := range rec.ops {
			list[groups[id].index] = groups[id].text
		}
		r.lists = append(r.lists, list)
	}
}

func (r *reader) attribute(rec *record) string {
	text := func() string {
		defer rec.next()
		return quoted(rec.take(uint64(slices.Index(rec.ops, 0))))
	}
	form := rec.next()
	switch form {
	case keyAttribute:
		return text()
	case pairAttribute:
		return text() + "=" + text()
	}
	name, argument := attributeNames[rec.next()], ""
	switch form {
	case bareAttribute, noTypeAttribute:
		return name
	case numberAttribute:
		n := rec.next()
		argument = itoa(n)
		if name == "align" {
			return "align " + argument
		}
		if name == "memory" {
			argument = memoryEffects(n)
		}
	case typeAttribute:
		argument = r.types[rec.next()].text
	case rangeAttribute:
		argument = bounds(rec, rec.next())
	case rangesAttribute:
		count, bits := rec.next(), rec.next()
		for range min(count, uint64(len(rec.ops))) {
			bounds(rec, bits)
		}
	default:
		unsupported("bitcode with an attribute of form %d", form)
	}
	return when(name != "" && argument != "", name+"("+argument+")")
}

// bounds takes a range of integers off a record, and spells it unless they are wide.
func bounds(rec *record, bits uint64) string {
	if bits > 64 {
		words := rec.next()
		rec.take(words>>32 + words&(1<<32-1))
		return ""
	}
	return fmt.Sprintf("i%d %d, %d", bits, signed(rec.next()), signed(rec.next()))
}

// memoryEffects spells two bits for each kind of memory: that of arguments, the inaccessible, and all the rest.
func memoryEffects(bits uint64) string {
	access := [...]string{"none", "read", "write", "readwrite"}
	rest := (bits>>4 | bits>>6) & 3
	return access[rest] + when(bits&3 != rest, ", argmem: "+access[bits&3]) +
		when(bits>>2&3 != rest, ", inaccessiblemem: "+access[bits>>2&3])
}
