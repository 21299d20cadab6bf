package prefetch

import "unsafe"

// span asks for each cache line of a stretch of memory.
//
//go:noescape
func span(first unsafe.Pointer, size int)
