package emulate

import (
	"regexp"
	"strings"
	"sync"

	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

var bufferName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(
		`^(RAW|STRUCT|S|G_AMDGPU|G_AMDGPU_S)(?:_PTR)?_BUFFER_(LOAD|STORE|ATOMIC)(?:_([US])?(BYTE|SHORT)|_(\w+))?$`)
})

// buffer gives the step of an unformatted buffer access, as an intrinsic or as a generic instruction, or nil.
func (m *machine) buffer(o *interp.Op, name string) interp.Step {
	g := bufferName().FindStringSubmatch(strings.ToUpper(strings.ReplaceAll(name, ".", "_")))
	if g == nil || len(o.Out) > 1 {
		return nil
	}
	family := g[1]
	action := g[2]
	atomic := atomicCodes[g[5]]
	if (g[5] != "") != (action == "ATOMIC") {
		return nil
	}
	// The operands are the data, the descriptor, perhaps an index, and offsets.
	data := int(bit(action != "LOAD") + bit(atomic == op.G_ATOMIC_CMPXCHG))
	resource := o.In[data]
	index := new(interp.Reg).Fill(interp.Word(32, 0))
	offsets := o.In[data+1 : len(o.In)-1]
	switch family {
	case "STRUCT":
		index, offsets = offsets[0], offsets[1:]
	case "G_AMDGPU":
		offsets = offsets[1:4]
		if o.Imm(len(o.In)-1) != 0 {
			index = o.In[data+1]
		}
	}
	at := func(i, _ int) (interp.Address, bool) {
		sum, ok := uint64(0), resource[i].Defined() && index[i].Defined()
		for _, r := range offsets {
			sum, ok = sum+r[i].Uint(), ok && r[i].Defined()
		}
		// A scalar load ignores the low bits of its address.
		a := bufferAddress(resource[i].Uint(), index[i].Uint(), uint32(sum))
		scalar := family == "S" || family == "G_AMDGPU_S"
		return a, ok && resource[i].Slice(96, 32).Uint()&swizzledBit == 0 && (!scalar || a.At%4 == 0)
	}
	t := o.Src[0]
	if action == "LOAD" {
		t = o.Dst[0]
	}
	o.Accessed, o.Ranges = t, nil
	if g[4] != "" {
		o.Accessed = interp.Scalar(map[string]int{"BYTE": 8, "SHORT": 16}[g[4]])
	}
	switch {
	case action == "STORE":
		return o.Store(at)
	case action == "LOAD":
		o.Code = op.G_ZEXTLOAD
		if g[3] == "S" {
			o.Code = op.G_SEXTLOAD
		}
		return o.Load(at)
	case atomic == op.G_ATOMIC_CMPXCHG:
		return o.Atomic(atomic, at, t, o.In[1], o.In[0])
	}
	return o.Atomic(atomic, at, t, o.In[0])
}
