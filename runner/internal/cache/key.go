package cache

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"strings"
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

func digest(text string) uint64 {
	sum := sha256.Sum256([]byte(text))
	return binary.BigEndian.Uint64(sum[:])
}

// configDigests are the parts of a key that all tests of a configuration share.
type configDigests struct {
	environment uint64
	bashTools   func() string
}

func (c *Cache) keyOf(p *engine.Plan) (key, error) {
	at, cfg := c.placeOf(p.Test), p.Test.Config
	shared := c.settings.get(cfg, func() configDigests {
		env := slices.DeleteFunc(slices.Clone(cfg.Env), c.engine.Overrides)
		return configDigests{
			environment: digest(at.anonymize(strings.Join(env, "\x00"))),
			bashTools:   sync.OnceValue(func() string { return c.bashTools(cfg) }),
		}
	})
	var commands, tools strings.Builder
	for _, line := range p.Lines {
		fmt.Fprintf(&commands, "%d %s\n", len(line.List), line.Text)
		for _, item := range line.List {
			for _, command := range item.Pipeline {
				fmt.Fprintln(&commands, len(command.Words)) // a path with a space may have split
				for _, word := range command.Words {
					if choice := c.engine.Choice(cfg, nil, word.Text); choice != "" {
						fmt.Fprintf(&tools, "%s\x00%s\x00", word.Text, choice)
					}
				}
			}
		}
	}
	if p.Bash {
		tools.WriteString(shared.bashTools())
	}
	self, err := c.self()
	return key{
		Litrun:      digest(self),
		Commands:    digest(at.anonymize(commands.String())),
		Tools:       digest(at.anonymize(tools.String())),
		Environment: shared.environment,
		Settings: digest(fmt.Sprint(p.Bash, cfg.Pipefail, c.engine.TimeLimit(p), p.Unsupported, p.XFail, p.Err,
			os.Geteuid() == 0)),
	}, err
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
