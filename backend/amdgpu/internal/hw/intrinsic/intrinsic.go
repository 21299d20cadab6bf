// Package intrinsic lists the intrinsic functions that survive into AMDGPU's MIR.
package intrinsic

import (
	"iter"
	"strings"
	"sync"

	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Lookup finds an intrinsic by its full name, with or without type suffixes.
func Lookup(name string) (target.Intrinsic, bool) {
	for {
		if id, ok := exact(name); ok {
			return id, true
		}
		dot := strings.LastIndexByte(name, '.')
		if dot < 0 {
			return None, false
		}
		name = name[:dot]
	}
}

var listed = sync.OnceValue(func() map[string]target.Intrinsic {
	byName := make(map[string]target.Intrinsic, len(table))
	for id := 1; id < len(table); id++ {
		byName[table[id].Name] = target.Intrinsic(id)
	}
	return byName
})

func exact(name string) (target.Intrinsic, bool) {
	if id, found := listed()[name]; found {
		return id, true
	}
	if !strings.HasPrefix(name, imagePrefix) {
		return None, false
	}
	id, found := images().byName[name]
	return id, found
}

// Listed yields the intrinsics, but for those on images.
func Listed() iter.Seq[target.Intrinsic] {
	return func(yield func(target.Intrinsic) bool) {
		for id := None + 1; id < firstImage && yield(id); id++ {
		}
	}
}

// Desc describes an intrinsic.
func Desc(id target.Intrinsic) *target.IntrinsicDesc {
	if id < firstImage {
		return &table[id]
	}
	return &ImageOf(id).desc
}
