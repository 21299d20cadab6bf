package lint

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/litrun/litrun/checks"
	"github.com/litrun/litrun/runner/internal/config"
	"github.com/litrun/litrun/runner/internal/engine"
)

// neverAvailable explains a feature that is the name of something else, or returns "".
func neverAvailable(c *config.Config, name string) string {
	var sharing []string
	for _, s := range c.Subtargets {
		if slices.Contains(s.Prefixes, name) {
			sharing = append(sharing, s.Name)
		}
	}
	if sharing != nil {
		return fmt.Sprintf("%s is a check prefix, and never a feature; write %s", name, strings.Join(sharing, " || "))
	}
	// Only the triple at hand shows that the suite does not make features of its parts, as some do.
	for _, feature := range c.Features {
		triple, isTarget := strings.CutPrefix(feature, "target=")
		index := slices.IndexFunc(strings.Split(triple, "-"), func(part string) bool {
			return part == name || strings.TrimRight(part, "0123456789.") == name && len(name) > len("arm")
		})
		const message = "%s is a part of the target triple, and never a feature; write target={{%s%[1]s.*}}"
		switch {
		case !isTarget:
		case name == triple:
			return fmt.Sprintf("%s is the target triple, and never a feature; write target=%[1]s", name)
		case index == 0:
			return fmt.Sprintf(message, name, "")
		case index > 0:
			return fmt.Sprintf(message, name, ".*-")
		}
	}
	return ""
}

var (
	targetCPU     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"target-cpu"="([^"]+)"`) })
	processorFlag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`-mcpu[= ]([\w.+-]+)`) })
	groupName     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`#\d+`) })
)

// Overridden finds a "target-cpu" attribute that makes the processors of a test compile the same code. Where RUN lines
// name the processors, a few functions may have it on purpose, so it is reported only if all do.
func Overridden(plans []*engine.Plan) []checks.Finding {
	text := string(plans[0].Source)
	if !strings.Contains(text, `"target-cpu"`) {
		return nil
	}
	var processors []string
	for _, p := range plans {
		for _, line := range p.Lines {
			if m := processorFlag().FindStringSubmatch(line.Text); m != nil && p.Unsupported == "" {
				processors = append(processors, m[1])
			}
		}
	}
	slices.Sort(processors)
	processors = slices.Compact(processors)
	places, everywhere := fixedFunctions(text)
	if len(processors) < 2 || places == nil || len(plans) == 1 && !everywhere {
		return nil
	}
	first := places[0]
	first.Message = fmt.Sprintf("%s overrides -mcpu, so %s compile the same code; remove the attribute",
		first.Message, strings.Join(processors, ", "))
	return []checks.Finding{first}
}

// fixedFunctions returns the attributes that fix the processor of a function, with their text as the message, and
// whether every function has one.
func fixedFunctions(text string) (places []checks.Finding, everywhere bool) {
	groups := map[string]checks.Finding{}
	var unfixed []string // the attribute group of each function that has no attribute of its own
	for i, line := range strings.Split(text, "\n") {
		body := strings.TrimSpace(line)
		defines := strings.HasPrefix(body, "define ")
		if !defines && !strings.HasPrefix(body, "attributes #") {
			continue
		}
		at, group := targetCPU().FindStringIndex(line), groupName().FindString(line)
		switch {
		case at == nil && defines:
			unfixed = append(unfixed, group)
		case at == nil:
		case defines:
			places = append(places, checks.Finding{Line: i + 1, Column: at[0] + 1, Message: line[at[0]:at[1]]})
		default:
			groups[group] = checks.Finding{Line: i + 1, Column: at[0] + 1, Message: line[at[0]:at[1]]}
		}
	}
	everywhere = true
	for _, group := range unfixed {
		if place, ok := groups[group]; ok {
			places = append(places, place)
		} else {
			everywhere = false
		}
	}
	return places, everywhere
}
