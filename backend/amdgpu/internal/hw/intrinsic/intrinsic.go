// Package intrinsic lists the intrinsic functions that survive into AMDGPU's MIR.
package intrinsic

import (
	"iter"
	"slices"
	"strings"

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

func exact(name string) (target.Intrinsic, bool) {
	i, found := slices.BinarySearchFunc(table[1:], name, func(d target.IntrinsicDesc, name string) int {
		return strings.Compare(d.Name, name)
	})
	if found {
		return target.Intrinsic(i + 1), true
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
