//go:build !linux || !(amd64 || arm64)

package observe

import "errors"

// Available returns why programs cannot be observed here, or nil.
func Available() error { return errors.New("that needs Linux on x86-64 or AArch64") }

// Start calls start, which starts a program.
func (t *Trace) Start(_, _ string, start func() error) error { return start() }

// Call calls work.
func (t *Trace) Call(work func()) { work() }
