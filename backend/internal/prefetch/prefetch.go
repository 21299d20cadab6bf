// Package prefetch asks the processor for memory before it is needed. That is only a hint, and changes no result.
package prefetch

import "unsafe"

// Values asks for the value at first and those that follow it in memory, n in all. They need not exist.
func Values[T any](first *T, n int) { span(unsafe.Pointer(first), n*int(unsafe.Sizeof(*first))) }

// Start asks for the first bytes of a value. Taking the address of a field instead would wait for the value.
func Start[T any](value *T, bytes int) { span(unsafe.Pointer(value), bytes) }
