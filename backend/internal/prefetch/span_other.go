//go:build !amd64

package prefetch

import "unsafe"

// span does nothing where its gain has not been measured.
func span(unsafe.Pointer, int) {}
