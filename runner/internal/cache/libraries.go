package cache

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// libraries are the shared libraries that a program loads when it starts.
type libraries struct {
	paths []string
	err   error
}

// loaderSettings returns the part of env that decides which libraries are found.
func loaderSettings(env []string) string {
	var b strings.Builder
	for _, entry := range env {
		if strings.HasPrefix(entry, "LD_") {
			b.WriteString(entry + "\x00")
		}
	}
	return b.String()
}

// findLibraries asks the system's loader where there is an ldd. Elsewhere it takes every library near the program.
func findLibraries(program string, env []string) (found libraries) {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		for _, dir := range []string{filepath.Dir(program), filepath.Join(program, "..", "..", "lib")} {
			entries, _ := os.ReadDir(dir) // there may be no such folder
			for _, entry := range entries {
				extension := strings.ToLower(filepath.Ext(entry.Name()))
				if extension == ".dylib" || extension == ".dll" {
					found.paths = append(found.paths, filepath.Join(dir, entry.Name()))
				}
			}
		}
		return found
	}
	ldd := exec.Command("ldd", program)
	ldd.Env = env
	out, err := ldd.Output()
	// ldd itself fails on a static program or an object file, which have no libraries.
	if exit := (*exec.ExitError)(nil); err != nil && (!errors.As(err, &exit) || !exit.Exited()) {
		return libraries{err: fmt.Errorf("cannot list the libraries of %s: %w", program, err)}
	}
	for line := range strings.Lines(string(out)) { // "name => /path (0x...)" or "/path (0x...)"
		if start, end := strings.IndexByte(line, '/'), strings.LastIndex(line, " (0x"); 0 <= start && start < end {
			path := line[start:end]
			if _, target, ok := strings.Cut(path, " => "); ok {
				path = target
			}
			found.paths = append(found.paths, path)
		}
	}
	return found
}
