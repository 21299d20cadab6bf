// Package prefetch asks the processor for memory before it is needed. That is only a hint, and changes no result.
package prefetch

import "unsafe"

// Values asks for the value at first and those that follow it in memory, n in all. They need not exist.
func Values[T any](first *T, n int) { span(unsafe.Pointer(first), n*int(unsafe.Sizeof(*first))) }
