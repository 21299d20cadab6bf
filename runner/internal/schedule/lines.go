package schedule

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/litrun/litrun/runner/internal/config"
	"github.com/litrun/litrun/runner/internal/engine"
	"github.com/litrun/litrun/runner/internal/state"
)

// lineTable has a row for each test whose RUN lines have shared workers: their seconds, joined by commas.
func lineTable(s *config.Suite) state.Table {
	return state.Table(filepath.Join(s.StateDir, "lines.txt"))
}

// LineTimes returns how long each RUN line of t took when they last ran side by side, or nil.
func LineTimes(t *engine.Test) (times []float64) {
	for name, value := range lineTable(t.Config.Suite).Rows {
		if name == t.Key() {
			times = parseLineTimes(value)
		}
	}
	return times
}

func parseLineTimes(text string) (times []float64) {
	for field := range strings.SplitSeq(text, ",") {
		seconds, ok := parseSeconds(field)
		if !ok {
			return nil
		}
		times = append(times, seconds)
	}
	return times
}

// formatLineTimes returns the row for r, or "" if the order of its lines has not mattered.
func formatLineTimes(r *engine.Result) string {
	if len(r.Attempts) == 0 {
		return ""
	}
	lines := r.Attempts[len(r.Attempts)-1].Lines
	if !slices.ContainsFunc(lines, func(l engine.LineRun) bool { return l.Shared > 0 }) {
		return ""
	}
	fields := make([]string, len(lines))
	for i := range lines {
		fields[i] = strconv.FormatFloat(lines[i].Shared.Seconds(), 'g', 3, 64)
	}
	return strings.Join(fields, ",")
}
