package litconfig

import (
	"bufio"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/litrun/litrun/runner/internal/observe"
	"github.com/litrun/litrun/runner/internal/process"
)

//go:embed bridge.py
var bridge string

// A python is a running bridge.py.
type python struct {
	group process.Group
	cmd   *exec.Cmd
	in    io.WriteCloser
	out   *os.File
	reply *json.Decoder
}

// start evaluates the configurations, which print to messages, and leaves Python waiting for more.
func (r Request) start(ctx context.Context, messages io.Writer, trace *observe.Trace) (*python, *answer, error) {
	interpreter, err := r.findPython()
	if err != nil {
		return nil, nil, err
	}
	inRead, inWrite, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	outRead, outWrite, err := os.Pipe()
	if err != nil {
		return nil, nil, errors.Join(err, inRead.Close(), inWrite.Close())
	}
	p := &python{in: inWrite, out: outRead, reply: json.NewDecoder(outRead)}
	p.group.Trace = trace
	p.cmd, err = p.group.Start(exec.Cmd{
		Path: interpreter, Args: []string{interpreter, "-c", bridge},
		Stdin: inRead, Stdout: outWrite, Stderr: messages, WaitDelay: waitForMessages,
	})
	if err = errors.Join(err, inRead.Close(), outWrite.Close()); err != nil {
		return nil, nil, errors.Join(fmt.Errorf("starting %s: %w", interpreter, err), inWrite.Close(), outRead.Close())
	}
	var a answer
	var text json.RawMessage
	if err = p.ask(ctx, r, &text); err == nil {
		a.text = text
		err = json.Unmarshal(text, &a)
	}
	switch {
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case errors.Is(err, io.EOF):
		err = errors.New("the lit configuration did not load" + r.siteHint())
	case err != nil:
		err = fmt.Errorf("the lit configuration has a value that litrun cannot use: %w", err)
	case a.Missing:
		err = fmt.Errorf("a lit configuration needs Python's lit package, which %s cannot import: "+
			"install it (pip install lit), or name your lit or llvm-lit launcher with --lit", interpreter)
	default:
		return p, &a, nil
	}
	p.stop()
	return nil, nil, err
}

func (p *python) ask(ctx context.Context, question, reply any) error {
	defer context.AfterFunc(ctx, func() {
		p.group.Kill()
		_ = p.out.Close()
	})()
	if err := json.NewEncoder(p.in).Encode(question); err != nil {
		return io.EOF // Python has gone, and has said why
	}
	return p.reply.Decode(reply)
}

// stop lets Python end by itself, so that the clean-up that configurations register still runs.
func (p *python) stop() {
	_, _ = p.in.Close(), p.out.Close()
	p.group.Wait(p.cmd)
}

// findPython fills in the launcher and returns its interpreter, or else the python3 on PATH.
func (r *Request) findPython() (string, error) {
	candidates := []string{r.Launcher}
	if r.Launcher == "" {
		candidates = append(buildLaunchers(r.Paths), "llvm-lit", "lit")
	}
	for _, name := range candidates {
		path, err := exec.LookPath(name)
		if err != nil {
			path = name // a launcher need not be executable
		}
		if err != nil && r.Launcher == "" {
			continue
		}
		if interpreter, ok := scriptInterpreter(path); ok {
			r.Launcher = path
			return findInterpreter(interpreter)
		}
	}
	if r.Launcher != "" {
		return "", fmt.Errorf("--lit %s: there is no such Python script", r.Launcher)
	}
	return findInterpreter("python3")
}

// buildLaunchers returns where the llvm-lit of a build folder that holds the paths, or the current folder,
// would be.
func buildLaunchers(paths []string) (candidates []string) {
	for _, path := range append(slices.Clone(paths[:min(1, len(paths))]), ".") {
		for dir, _ := filepath.Abs(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if _, err := os.Stat(filepath.Join(dir, "CMakeCache.txt")); err == nil {
				candidates = append(candidates, filepath.Join(dir, "bin", "llvm-lit"))
			}
		}
	}
	return candidates
}

// siteHint explains the likely cause of a failure in a source tree whose site configuration a build generates.
func (r Request) siteHint() string {
	name := cmp.Or(r.Prefix, "lit") + ".site.cfg"
	for _, path := range r.Paths {
		dir, _ := filepath.Abs(path)
		for !Exists(dir, r.Prefix) && dir != filepath.Dir(dir) {
			dir = filepath.Dir(dir)
		}
		has := func(suffix string) bool {
			_, err := os.Stat(filepath.Join(dir, name+suffix))
			return err == nil
		}
		advice := ": run litrun from inside the build folder, name the tests by their place in it, " +
			"or pass --lit BUILD/bin/llvm-lit"
		switch {
		case has("") || has(".py"):
		case has(".in") || has(".py.in"):
			return "; it needs the " + name + ".py that a build generates" + advice
		default:
			return "; if it needs a " + name + ".py that a build generates" + advice
		}
	}
	return ""
}

// scriptInterpreter returns the Python that a script asks for. A lit that is a link to litrun is no script.
func scriptInterpreter(path string) (string, bool) {
	file, err := os.Open(path)
	if err != nil {
		return "", false
	}
	defer func() { _ = file.Close() }()
	line, _ := bufio.NewReader(io.LimitReader(file, 1024)).ReadString('\n')
	if rest, ok := strings.CutPrefix(line, "#!"); ok {
		for word := range strings.FieldsSeq(rest) {
			if strings.HasPrefix(filepath.Base(word), "python") {
				return word, true
			}
		}
	}
	return "python3", strings.HasSuffix(path, ".py")
}

func findInterpreter(preferred string) (string, error) {
	for _, name := range []string{preferred, "python3", "python"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("a lit configuration is Python, and there is no python3 on PATH: " +
		"install Python 3 and its lit package (pip install lit), or write a config.toml")
}
