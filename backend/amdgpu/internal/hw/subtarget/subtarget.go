// Package subtarget describes AMDGPU processors as sets of features.
package subtarget

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Generation is a family of processors; its value is the major version of the instruction set.
type Generation uint8

// The generations.
const (
	GFX6 Generation = iota + 6
	GFX7
	GFX8
	GFX9
	GFX10
	GFX11
	GFX12
)

// OS is the runtime that a triple names.
type OS uint8

// The runtimes.
const (
	UnknownOS OS = iota
	HSA
	PAL
	Mesa
)

// Setting is the state of a feature that code may be built with, without, or for both.
type Setting uint8

// The settings.
const (
	Unsupported Setting = iota
	Any
	Off
	On
)

// Subtarget is a processor with its features and runtime. It is immutable, and New gives one pointer for equal
// subtargets, so the pointer may key a cache.
type Subtarget struct {
	CPU            string
	Gen            Generation
	OS             OS
	Xnack, SRAMECC Setting
	features       featureSet
}

type featureSet [(numFeatures + 63) / 64]uint64

func (s *featureSet) has(f Feature) bool { return s[f/64]>>(f%64)&1 != 0 }

func (s *featureSet) put(f Feature, on bool) {
	s[f/64] &^= 1 << (f % 64)
	if on {
		s[f/64] |= 1 << (f % 64)
	}
}

func (s *featureSet) enable(f Feature) {
	s.put(f, true)
	for _, g := range implied[f] {
		s.enable(g)
	}
}

func (s *featureSet) disable(f Feature) {
	s.put(f, false)
	for g, needs := range &implied {
		if slices.Contains(needs, f) {
			s.disable(Feature(g))
		}
	}
}

// Has reports whether the subtarget has the feature.
func (st *Subtarget) Has(f Feature) bool { return st.features.has(f) }

// UnknownProcessorError reports a processor that has no row.
type UnknownProcessorError struct{ Name string }

func (e *UnknownProcessorError) Error() string { return fmt.Sprintf("processor '%s'", e.Name) }

var interned sync.Map // Subtarget to *Subtarget

// New gives the subtarget for a target triple, a processor (empty for the default) and a -mattr list.
// As in llc, a feature that does not exist is ignored; UnknownFeatures lists those for a warning.
func New(triple, cpu, attrs string) (*Subtarget, error) {
	st := Subtarget{CPU: cpu, OS: osOf(triple)}
	if cpu == "" {
		st.CPU = "generic"
		if st.OS == HSA {
			st.CPU = "generic-hsa"
		}
	}
	if !st.features.addProcessor(st.CPU) {
		return nil, &UnknownProcessorError{cpu}
	}
	st.applyAttrs(attrs)
	st.derive()
	shared, _ := interned.LoadOrStore(st, &st)
	return shared.(*Subtarget), nil
}

func osOf(triple string) OS {
	switch {
	case strings.Contains(triple, "amdhsa"):
		return HSA
	case strings.Contains(triple, "amdpal"):
		return PAL
	case strings.Contains(triple, "mesa3d"):
		return Mesa
	}
	return UnknownOS
}

func (s *featureSet) addProcessor(name string) bool {
	for _, row := range processors {
		if !strings.Contains(row.names, name) || !slices.Contains(strings.Fields(row.names), name) {
			continue
		}
		if row.like != "" {
			s.addProcessor(row.like)
		}
		for _, f := range row.with {
			s.enable(f)
		}
		for _, f := range row.without {
			s.put(f, false)
		}
		return true
	}
	return false
}

func parseAttr(attr string) (f Feature, on, known bool) {
	i := slices.Index(featureNames[:], strings.ToLower(strings.TrimLeft(attr, "+-")))
	return Feature(max(i, 0)), !strings.HasPrefix(attr, "-"), i > 0
}

// UnknownFeatures gives the entries of a -mattr list that name no feature.
func UnknownFeatures(attrs string) []string {
	var unknown []string
	for attr := range strings.SplitSeq(attrs, ",") {
		if _, _, known := parseAttr(attr); !known && attr != "" {
			unknown = append(unknown, attr)
		}
	}
	return unknown
}

func (st *Subtarget) applyAttrs(attrs string) {
	set := &st.features
	defaults := []Feature{Always, PromoteAlloca, LoadStoreOpt, EnableDS128, EnablePRTStrictNull}
	if st.OS == HSA {
		defaults = append(defaults, FlatForGlobal, UnalignedAccessMode, TrapHandler)
	}
	for _, f := range defaults {
		set.enable(f)
	}
	if strings.Contains(attrs, "+wavefrontsize") {
		set.put(Wave64, false)
	}
	var named featureSet
	for attr := range strings.SplitSeq(attrs, ",") {
		f, on, known := parseAttr(attr)
		switch {
		case !known:
			continue
		case on:
			set.enable(f)
		default:
			set.disable(f)
		}
		named.put(f, true)
	}

	st.Gen = GFX6
	if st.OS == HSA && !set.has(baseSouthernIslands) {
		st.Gen = GFX7
	}
	for i, f := range []Feature{baseSeaIslands, baseVolcanicIslands, baseGFX9, baseGFX10, baseGFX11, baseGFX12} {
		if set.has(f) {
			st.Gen = GFX7 + Generation(i)
		}
	}
	set.put(Wave32, !set.has(Wave64))
	// Global memory must be reachable one way or the other.
	if !named.has(FlatForGlobal) {
		set.put(FlatForGlobal, set.has(FlatAddressSpace) && (set.has(FlatForGlobal) || st.Gen >= GFX8))
	}
	setting := func(support, f Feature) Setting {
		switch {
		case !set.has(support):
			return Unsupported
		case !named.has(f):
			return Any
		case set.has(f):
			return On
		}
		return Off
	}
	st.Xnack, st.SRAMECC = setting(XNACKSupport, XNACK), setting(SRAMECCSupport, SRAMECC)
}
