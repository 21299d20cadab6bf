package cache

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/litrun/litrun/runner/internal/config"
	"github.com/litrun/litrun/runner/internal/engine"
	"github.com/litrun/litrun/runner/internal/shell"
)

// A key sums up what is known of a test before it runs, with the place of the checkout left out.
type key struct {
	Litrun, Commands, Tools, Environment, Settings uint64
}

func (k key) difference(other key) string {
	switch {
	case k.Litrun != other.Litrun:
		return "litrun has changed"
	case k.Commands != other.Commands:
		return "its commands have changed"
	case k.Tools != other.Tools:
		return "the choice of its tools has changed"
	case k.Environment != other.Environment:
		return "its environment has changed"
	}
	return "its shell, its time limit or the user has changed"
}

func digest(text []byte) uint64 {
	sum := sha256.Sum256(text)
	return binary.BigEndian.Uint64(sum[:])
}

// configDigests are the parts of a key that all tests of a configuration share.
type configDigests struct {
	environment uint64
	bashTools   func() string
	premises    uint64 // of all that the keys depend on but for the tests themselves, or 0
}

func (c *Cache) digestsOf(t *engine.Test) *configDigests {
	cfg := t.Config
	return c.settings.get(cfg, func() *configDigests {
		at := c.placeOf(t)
		env := slices.DeleteFunc(slices.Clone(cfg.Env), c.engine.Overrides)
		d := &configDigests{
			environment: digest(at.anonymize(appendFields(nil, env...))),
			bashTools:   sync.OnceValue(func() string { return c.bashTools(cfg) }),
		}
		self, err := c.self()
		if premises := c.engine.Premises(cfg); premises != nil && err == nil {
			premises = fmt.Appendf(premises, "%x %t %q", self, c.isRoot, at.roots)
			if c.engine.UsesBash(cfg) {
				premises = appendFields(premises, d.bashTools())
			}
			d.premises = digest(premises)
		}
		return d
	})
}

// keyOf must use nothing that the premises of digestsOf leave out.
func (c *Cache) keyOf(p *engine.Plan) (key, error) {
	at, cfg, shared := c.placeOf(p.Test), p.Test.Config, c.digestsOf(p.Test)
	commands, tools := make([]byte, 0, 512), make([]byte, 0, 128)
	for _, line := range p.Lines {
		commands = appendFields(appendNumber(commands, len(line.List)), line.Text)
		for _, item := range line.List {
			for _, command := range item.Pipeline {
				commands = appendNumber(commands, len(command.Words)) // a path with a space may have split
				for _, word := range command.Args() {
					if choice := c.engine.Choice(cfg, nil, word); choice != "" {
						tools = appendFields(tools, word, choice)
					}
				}
			}
		}
	}
	if p.Bash {
		tools = appendFields(tools, shared.bashTools())
	}
	settings := strconv.AppendInt(make([]byte, 0, 64), int64(c.engine.TimeLimit(p)), 10)
	for _, on := range [...]bool{p.Bash, cfg.Pipefail, p.XFail, c.isRoot} {
		settings = strconv.AppendBool(settings, on)
	}
	settings = appendFields(settings, p.Unsupported)
	if p.Err != nil {
		settings = appendFields(settings, p.Err.Error())
	}
	self, err := c.self()
	return key{
		Litrun:      self,
		Commands:    digest(at.anonymize(commands)),
		Tools:       digest(at.anonymize(tools)),
		Environment: shared.environment,
		Settings:    digest(settings),
	}, err
}

func appendNumber(text []byte, n int) []byte {
	return append(strconv.AppendInt(text, int64(n), 10), ' ')
}

func appendFields(text []byte, fields ...string) []byte {
	for _, field := range fields {
		text = append(append(text, field...), 0)
	}
	return text
}

// bashTools describes all choices of tools, since any script that bash runs can call them.
func (c *Cache) bashTools(cfg *config.Config) string {
	path, _ := shell.LookupEnv(cfg.Env, "PATH")
	text := shell.LookPath("bash", "", path)
	for _, name := range c.engine.ChosenTools(cfg) {
		choice := c.engine.Choice(cfg, nil, name)
		text += fmt.Sprintf("\x00%s\x00%s\x00%s", name, choice, shell.LookPath(choice, "", path))
	}
	return text
}
