package emulate

import (
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/interp"
)

// Images and formatted buffers are stand-ins: a texel is a hash of the descriptor, the sampler and the coordinates.

// dimension describes one of an image's shapes.
type dimension struct {
	// printed is the name in assembly, without underscores. Before GFX10 only layered is printed.
	printed   string
	gradients int
	layered   bool
}

var dimensions = map[string]dimension{
	"1d": {"1d", 1, false}, "2d": {"2d", 2, false}, "3d": {"3d", 3, false}, "cube": {"cube", 2, true},
	"1darray": {"1darray", 1, true}, "2darray": {"2darray", 2, true},
	"2dmsaa": {"2dmsaa", 2, false}, "2darraymsaa": {"2dmsaaarray", 2, true},
}

// imageAtomics gives the earlier names of GFX12's.
var imageAtomics = strings.NewReplacer(
	"MIN_INT", "SMIN", "MAX_INT", "SMAX", "MIN_UINT", "UMIN", "MAX_UINT", "UMAX", "MIN_FLT", "FMIN", "MAX_FLT", "FMAX",
	"_UINT", "", "_G16", "",
)

// texelAccess is what an image instruction or a formatted access does with its data.
type texelAccess struct {
	name string
	// channels has a bit for each component in the data.
	channels               uint64
	stores, atomic, gather bool
	// halves marks components of 16 bits, and status a dword after them that says whether the texel is resident.
	halves, status bool
}

// statusChannel follows the four of a texel.
const statusChannel = 4

func newTexelAccess(operation string, channels uint64) texelAccess {
	return texelAccess{
		name: operation + " ", channels: channels,
		stores: strings.Contains(operation, "store"), atomic: strings.Contains(operation, "atomic"),
		gather: strings.Contains(operation, "gather") || strings.Contains(operation, "msaaload"),
	}
}

func (t *texelAccess) note(flag string, set bool) {
	if set {
		t.name += flag + " "
	}
}

// returned lists the channels of a result.
func (t *texelAccess) returned() (channels []int) {
	for c := range statusChannel {
		if t.gather || t.channels>>c&1 != 0 {
			channels = append(channels, c)
		}
	}
	return channels
}

// header starts a request. A plain load does not name its channels, as the compiler may drop those that are not used.
func (t *texelAccess) header(data []word) []word {
	if t.stores || t.atomic || t.gather {
		return padded(append([]word{known(t.channels)}, data...), 1+statusChannel)
	}
	return nil
}

// data lays out what the IR stores.
func (m *machine) texelData(t *texelAccess, values ...interp.Value) (data []word) {
	for _, v := range values {
		if !t.halves || !m.st.Has(subtarget.UnpackedD16VMEM) {
			data = append(data, wordsOf(v)...)
			continue
		}
		for at := 0; at < v.Width(); at += 16 {
			data = append(data, wordsOf(v.Slice(at, 16))...)
		}
	}
	return data
}

// result gives the IR's result for an answer.
func (t *texelAccess) result(o *interp.Op) func(answer) interp.Value {
	return func(a answer) interp.Value {
		size, width := o.Dst[0].Size(), 32
		if t.halves {
			width = 16
		}
		var parts []interp.Value
		for _, c := range t.returned() {
			parts = append(parts, interp.Word(width, uint64(a.dword(c))))
		}
		v := interp.Concat(append(parts, interp.Junk(size))...).Slice(0, size)
		return interp.Concat(v, interp.Word(32, uint64(a.dword(statusChannel))).Unless(!t.status || t.channels == 0))
	}
}

// deliver writes the compiled code's result.
func (m *machine) deliver(t *texelAccess, to operand, lane int, a answer) {
	var parts []interp.Value
	for _, c := range t.returned() {
		v := interp.Word(32, uint64(a.dword(c)))
		if t.halves && !m.st.Has(subtarget.UnpackedD16VMEM) {
			v = v.Slice(0, 16)
		}
		parts = append(parts, v)
	}
	if parts == nil {
		return
	}
	v := interp.Concat(parts...)
	v = v.Resize((v.Width() + 31) &^ 31)
	if t.status {
		v = interp.Concat(v, interp.Word(32, uint64(a.dword(statusChannel))))
	}
	m.assign(to, lane, v)
}

// packAddress lays out coordinates. Those of 16 bits go in pairs, within each of the groups whose sizes are given and
// among the rest.
func packAddress(values []interp.Value, groups []int) (all []word) {
	for _, n := range append(groups, len(values)) {
		if n = min(n, len(values)); n > 0 {
			all = append(all, wordsOf(interp.Concat(values[:n]...))...)
			values = values[n:]
		}
	}
	return all
}

// image gives the step of an intrinsic, or nil. Its operands are the data, the channels, the address, the descriptor,
// perhaps a sampler and whether coordinates are in texels, the status control and the cache policy.
func (m *machine) image(o *interp.Op, name string) interp.Step {
	parts := strings.Split(name, ".")
	end := slices.IndexFunc(parts, func(part string) bool { return dimensions[part].gradients > 0 })
	if end < 2 || o.Call == nil || slices.Contains(parts, "nortn") {
		return nil
	}
	dim := dimensions[parts[end]]
	t := newTexelAccess(squash(imageAtomics.Replace(strings.ToUpper(strings.Join(parts[:end], "_")))), 0)
	data, first := 0, 1
	switch {
	case t.atomic:
		data = 1 + strings.Count(name, "cmpswap")
		first, t.channels = data, 1<<(data*o.Src[0].Size()/32)-1
	case t.stores:
		data, first = 1, 2
		t.channels, t.halves = uint64(o.Imm(1)&15), o.Src[0].Bits == 16
	default:
		t.channels, t.halves = uint64(o.Imm(0)&15), o.Dst[0].Bits == 16
	}
	control := len(o.In) - 2
	descriptor := control - 1
	if o.Src[descriptor].Size() == 1 {
		descriptor -= 2
		t.note("unorm", o.Imm(control-1) != 0)
	}
	t.status = o.Imm(control) != 0
	if t.channels == 0 && t.stores {
		return nil
	}
	if m.st.Gen >= subtarget.GFX10 {
		t.note(dim.printed, true)
	}
	t.note("da", dim.layered && m.st.Gen < subtarget.GFX10)
	t.note("a16", o.Src[descriptor-1].Bits == 16)
	t.note("d16", t.halves)
	var groups []int
	for _, part := range parts[2:] {
		if part == "o" || part == "b" || part == "c" {
			groups = append(groups, 1)
		}
	}
	if slices.Contains(parts, "d") || slices.Contains(parts, "cd") {
		groups = append(groups, dim.gradients, dim.gradients)
	}
	return m.standIn(o, t.name+".", t.stores || t.atomic, func(i int) []word {
		values := make([]interp.Value, control)
		for k := range values {
			values[k] = o.In[k][i]
		}
		words := append(t.header(m.texelData(&t, values[:data]...)), padded(wordsOf(values[descriptor]), 8)...)
		if descriptor < control-1 {
			words = append(words, wordsOf(values[descriptor+1])...)
		}
		return append(words, packAddress(values[first:descriptor], groups)...)
	}, t.result(o))
}

func imageInstruction(m *machine, in *instr) func() {
	t := newTexelAccess(squash(imageAtomics.Replace(in.name)), uint64(in.number("dmask")&15))
	data := in.operands[0]
	descriptor := slices.IndexFunc(in.operands, func(o operand) bool { return !m.isVector(o) })
	if descriptor < 1 || strings.Contains(in.name, "BVH") {
		return nil
	}
	sampler := in.operands[descriptor+1:]
	t.halves, t.status = in.has("d16"), in.has("tfe") || in.has("lwe")
	t.note("unorm", in.has("unorm") && len(sampler) > 0)
	t.note(squash(strings.TrimPrefix(in.modifiers["dim"], "SQ_RSRC_IMG_")), in.has("dim"))
	for _, flag := range [...]string{"da", "a16", "d16"} {
		t.note(flag, in.has(flag))
	}
	var result operand
	counter := m.storeCounter()
	if !t.stores && (!t.atomic || in.returnsOld()) {
		result, counter = data, vectorLoads
	}
	if m.st.Gen >= subtarget.GFX12 && (len(sampler) > 0 || t.gather) {
		counter = samples
	}
	return func() {
		for lane := range m.running() {
			var stored []word
			if t.stores || t.atomic {
				stored = m.wordsIn(lane, data)
			}
			words := append(t.header(stored), padded(m.wordsIn(lane, in.operands[descriptor]), 8)...)
			words = append(words, m.wordsIn(lane, slices.Concat(sampler, in.operands[1:descriptor])...)...)
			a := m.repeat(lane, t.name+".", words, t.stores || t.atomic)
			if result.kind == register {
				m.deliver(&t, result, lane, a)
			}
		}
		m.issue(result, counter)
	}
}

// formatted gives the step of a buffer intrinsic that converts its data. Its operands are the data, the descriptor,
// perhaps an index, two offsets, perhaps a format, which is not compared, and the cache policy.
func (m *machine) formatted(o *interp.Op, name string) interp.Step {
	stores, typed := strings.Contains(name, "store"), strings.Contains(name, "tbuffer")
	indexed := strings.HasPrefix(name, "struct")
	data, descriptor := o.Dst, 0
	if stores {
		data, descriptor = o.Src, 1
	}
	t := formattedAccess(stores, typed, indexed, data[0].Bits == 16, data[0].Count)
	t.status = len(o.Out) > 1
	if data[0].Bits != 16 && data[0].Bits != 32 {
		return nil
	}
	return m.standIn(o, t.name+".", stores, func(i int) []word {
		var stored []word
		if stores {
			stored = m.texelData(&t, o.In[0][i])
		}
		words, rest := append(t.header(stored), wordsOf(o.In[descriptor][i])...), o.In[descriptor+1:]
		if indexed {
			words, rest = append(words, wordsOf(rest[0][i])...), rest[1:]
		}
		offset := interp.Word(32, rest[0][i].Uint()+rest[1][i].Uint())
		words = append(words, wordsOf(offset.Unless(!rest[0][i].Defined() || !rest[1][i].Defined()))...)
		return words
	}, t.result(o))
}

func formattedAccess(stores, typed, indexed, halves bool, components int) texelAccess {
	t := newTexelAccess("format load", 1<<components-1)
	if stores {
		t = newTexelAccess("format store", t.channels)
	}
	t.halves = halves
	t.note("typed", typed)
	t.note("idxen", indexed)
	t.note("d16", halves)
	return t
}

func formattedInstruction(m *machine, in *instr) func() {
	components := len(in.name) - strings.LastIndex(in.name, "_X") - 1
	if strings.Contains(in.name, "_HI_") || components > statusChannel {
		return nil
	}
	t := formattedAccess(strings.Contains(in.name, "STORE"), strings.HasPrefix(in.name, "TBUFFER"), in.byIndex,
		strings.Contains(in.name, "D16"), components)
	t.status = in.has("tfe")
	counter := vectorLoads
	if t.stores {
		counter = m.storeCounter()
	}
	return func() {
		for lane := range m.running() {
			var stored []word
			if t.stores {
				stored = m.wordsIn(lane, in.data)
			}
			words := append(t.header(stored), m.wordsIn(lane, in.base)...)
			index, offset := m.bufferOperands(in, lane)
			if in.byIndex {
				words = append(words, known(index))
			}
			words = append(words, known(offset+m.read(in.scalarOffset, 0)))
			a := m.repeat(lane, t.name+".", words, t.stores)
			if !t.stores {
				m.deliver(&t, in.result, lane, a)
			}
		}
		m.issue(in.result, counter)
	}
}
