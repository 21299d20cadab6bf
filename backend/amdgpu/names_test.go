package amdgpu_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// A pass that tests or builds an instruction's name changes silently when the table gains a row. So outside the
// table, the parser and the interpreters, no code may spell one, look one up, or take one apart.
func TestOnlyParsersKnowInstructionsByName(t *testing.T) {
	spelling := regexp.MustCompile(
		`"(?:[SVG]|DS|FLAT|GLOBAL|SCRATCH|T?BUFFER|IMAGE)_(?:(?:LOAD|STORE|ATOMIC|READ|WRITE)\w*)?"` +
			`|"[SVG]_[A-Z]\w*"` +
			`|\.Opcode\([^)]|strings\.\w+\([^,]*(?:[dD]esc|info|I\(\w+\))\.(?:Name|Base), "_?[A-Z0-9]|isa\.Name\(`)
	exempt := regexp.MustCompile(`/(?:isa|intrinsic|emulate|interp|mirtext|target)/|_test\.go$`)
	seen := 0
	err := filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || exempt.MatchString(filepath.ToSlash(path)) {
			return err
		}
		seen++
		text, err := os.ReadFile(path)
		for i, line := range strings.Split(string(text), "\n") {
			if spelling.MatchString(line) {
				t.Errorf("%s:%d knows an instruction by its name: %s", path, i+1, strings.TrimSpace(line))
			}
		}
		return err
	})
	if err != nil || seen < 100 {
		t.Errorf("read %d files: %v", seen, err)
	}
}
