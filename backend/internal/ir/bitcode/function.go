package bitcode

import (
	"slices"
	"strings"
)

// body is a function while it is read. An unnamed value or block gets its number only when its definition is reached,
// so until the end the text has a mark in place of each name.
type body struct {
	*reader
	rec record
	// names are by mark; slots counts those that are numbers.
	names map[string]string
	slots uint64
	// bundles belong to the next call.
	bundles []string
}

// Quoting keeps these bytes out of all other text.
func valueMark(id uint64) string { return "\x01v" + itoa(id) + "\x01" }
func blockMark(id uint64) string { return "\x01b" + itoa(id) + "\x01" }

// define gives a value or a block the next number, unless it has a name.
func (b *body) define(mark string) string {
	if b.names[mark] == "" {
		b.names[mark] = itoa(b.slots)
		b.slots++
	}
	return mark
}

func (b *body) newValue(t *typ) string {
	name := "%" + b.define(valueMark(uint64(len(b.values))))
	b.values = append(b.values, &value{typ: t, text: name})
	return name
}

// body writes a definition; head spells its first line from the names of the parameters.
func (r *reader) body(source *block, sig *typ, head func(params []string) string) {
	const valueName = 1
	values, metadata := len(r.values), len(r.metadata)
	b := &body{reader: r, names: map[string]string{}}
	for rec := range source.within(namesBlock) {
		mark := blockMark(rec.ops[0])
		if rec.code == valueName {
			mark = valueMark(rec.ops[0])
		}
		b.names[mark] = quoted(characters(rec.ops[1:]))
	}
	params := make([]string, len(sig.fields))
	for i, t := range sig.fields {
		params[i] = b.newValue(t)
	}
	r.readConstants(source)
	r.readMetadata(source)
	first, attached := "define "+head(params), map[uint64]string{}
	for rec := range source.within(attachmentsBlock) {
		if len(rec.ops)%2 == 0 {
			first += r.attachments(" ", rec.ops)
		} else {
			attached[rec.ops[0]] = r.attachments(", ", rec.ops[1:])
		}
	}
	pieces := strings.Split(first+" {\n"+b.instructions(source.records, attached)+"}", "\x01")
	for i := 1; i < len(pieces); i += 2 {
		pieces[i] = r.spend(b.names["\x01"+pieces[i]+"\x01"])
	}
	r.line(strings.Join(pieces, ""))
	r.values, r.metadata = r.values[:values], r.metadata[:metadata]
}

func (b *body) instructions(records []record, attached map[uint64]string) string {
	var text strings.Builder
	var count, blocks uint64
	open := false
	for _, b.rec = range records {
		form, known := instructions[b.rec.code]
		switch {
		case b.rec.code == operandBundle:
			b.bundles = append(b.bundles, quoted(b.bundleTags[b.rec.next()])+"("+b.rest()+")")
			continue
		case slices.Contains(skippedRecords, b.rec.code):
			continue
		case !known:
			unsupported("bitcode with an instruction of kind %d", b.rec.code)
		case !open:
			text.WriteString(b.define(blockMark(blocks)) + ":\n")
			blocks++
		}
		line, result := form.read(b)
		if result != voidType {
			line = b.newValue(result) + " = " + line
		}
		text.WriteString("  " + b.spend(line) + attached[count] + "\n")
		count, open = count+1, !form.terminates
	}
	return text.String()
}

// relative gives the number of the value that lies so far before the next one.
func (b *body) relative(distance uint64) uint64 {
	return uint64(uint32(len(b.values)) - uint32(distance))
}

func (b *body) spell(id uint64) string {
	if id < uint64(len(b.values)) {
		return b.operand(id)
	}
	return "%" + valueMark(id)
}

// bare takes an operand whose type is known.
func (b *body) bare() string { return b.spell(b.relative(b.rec.next())) }

// withType takes an operand, and spells it with its type. The record has that only if the value is still to come.
func (b *body) withType() (string, *typ) {
	id := b.relative(b.rec.next())
	if id < uint64(len(b.values)) {
		return b.typed(id), b.values[id].typ
	}
	t := b.typ()
	return t.text + " " + b.spell(id), t
}

func (b *body) typ() *typ { return b.types[b.rec.next()] }

func (b *body) label() string { return "label %" + blockMark(b.rec.next()) }

// rest takes all remaining operands.
func (b *body) rest() string {
	var operands []string
	for len(b.rec.ops) > 0 {
		operand, _ := b.withType()
		operands = append(operands, operand)
	}
	return list(operands...)
}

func list(items ...string) string { return strings.Join(items, ", ") }
