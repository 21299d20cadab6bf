// Package opt holds the optimisations of selected instructions that -O0 leaves out. Here are those that serve any
// target, with AMDGPU's answers to their questions; each larger pass of AMDGPU's own has a package below this one.
package opt

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/internal/codegen/machineopt"
)

// RemoveDead is the pass dead-mi-elimination.
func RemoveDead(f *fn.Func) { machineopt.RemoveDead(f.Function) }

// MarkDeadLanes is the pass detect-dead-lanes.
func MarkDeadLanes(f *fn.Func) { machineopt.MarkDeadLanes(f.Function) }

// Hoist is the pass early-machinelicm.
func Hoist(f *fn.Func) { machineopt.Hoist(f.Function, f) }

// EliminateCommon is the pass machine-cse.
func EliminateCommon(f *fn.Func) { machineopt.EliminateCommon(f.Function, f) }

// Sink is the pass machine-sink.
func Sink(f *fn.Func) { machineopt.Sink(f.Function, f) }

// PropagateCopies is the pass machine-cp.
func PropagateCopies(f *fn.Func) { machineopt.PropagateCopies(f.Function, f) }

// RemoveRepeats is the pass machine-latecleanup.
func RemoveRepeats(f *fn.Func) { machineopt.RemoveRepeats(f.Function, f) }

// BypassJumps is the pass early-tailduplication.
func BypassJumps(f *fn.Func) { machineopt.BypassJumps(f.Function, f) }
