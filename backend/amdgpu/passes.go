package amdgpu

import "github.com/litrun/litrun/backend/internal/pass"

// passes is the pipeline, in order. -run-pass, the start and stop flags and the docs all read it.
var passes = []pass.Pass{}
