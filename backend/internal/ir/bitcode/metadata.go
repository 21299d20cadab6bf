package bitcode

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// The records of metadata. Any other is a node of debug information.
const (
	metadataValue       = 2
	metadataNode        = 3
	metadataName        = 4
	metadataDistinct    = 5
	metadataNamed       = 10
	metadataStrings     = 35
	metadataOfSymbol    = 36
	metadataIndexOffset = 38
	metadataIndex       = 39
)

// readMetadata numbers the metadata of a module or a function, and then writes its nodes, which may name later ones.
func (r *reader) readMetadata(b *block) {
	nodes := map[int]record{}
	for rec := range b.within(metadataBlock) {
		switch rec.code {
		case metadataStrings:
			lengths, text := stream{data: rec.blob[:rec.ops[1]]}, rec.blob[rec.ops[1]:]
			for range rec.ops[0] {
				n := lengths.chunks(6)
				r.metadata, text = append(r.metadata, "!"+quoted(text[:n])), text[n:]
			}
		case metadataValue:
			r.metadata = append(r.metadata, r.typed(rec.ops[1]))
		case metadataName, metadataNamed, metadataOfSymbol, metadataIndexOffset, metadataIndex:
		default:
			nodes[len(r.metadata)] = rec
			r.metadata = append(r.metadata, "!"+strconv.Itoa(r.numNodes))
			r.numNodes++
		}
	}
	for _, id := range slices.Sorted(maps.Keys(nodes)) {
		content := "distinct !{}"
		if rec := nodes[id]; rec.code == metadataNode || rec.code == metadataDistinct {
			content = when(rec.code == metadataDistinct, "distinct ") + r.tuple(rec.ops, 1)
		}
		r.nodes.WriteString(r.metadata[id] + " = " + content + "\n")
	}
	name := ""
	for rec := range b.within(metadataBlock) {
		switch {
		case rec.code == metadataName:
			name = characters(rec.ops)
		case rec.code == metadataNamed && name != "llvm.dbg.cu":
			r.nodes.WriteString("!" + name + " = " + r.tuple(rec.ops, 0) + "\n")
		case rec.code == metadataOfSymbol:
			r.attached[rec.ops[0]] = r.attachments(", ", rec.ops[1:])
		}
	}
}

// tuple spells a list of metadata whose numbers start from first. Anything lower is null.
func (r *reader) tuple(ids []uint64, first uint64) string {
	elements := slices.Repeat([]string{"null"}, len(ids))
	for i, id := range ids {
		if id >= first {
			elements[i] = r.spend(r.metadata[id-first])
		}
	}
	return "!{" + strings.Join(elements, ", ") + "}"
}

func (r *reader) attachments(separator string, pairs []uint64) string {
	var text strings.Builder
	for pair := range slices.Chunk(pairs, 2) {
		if kind := r.kinds[pair[0]]; kind != "dbg" && kind != "DIAssignID" {
			text.WriteString(r.spend(separator + "!" + kind + " " + r.metadata[pair[1]]))
		}
	}
	return text.String()
}
