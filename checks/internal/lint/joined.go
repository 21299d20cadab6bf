package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/litrun/litrun/checks/internal/directive"
)

const literal = "{LITERAL}"

// joined explains a directive whose suffixes and modifier are each sound, but not together or not in this order.
func (l *linter) joined(body string) advice {
	head, pattern, ok := strings.Cut(body, ":")
	for _, prefix := range slices.Backward(l.strict) { // a longer prefix before one that it begins with
		tail, begins := strings.CutPrefix(head, prefix)
		if !ok || !begins || l.named[head] {
			continue
		}
		suffixes, isLiteral, sound := splitJoined(tail)
		right := strings.Join(append([]string{prefix}, suffixes...), "-")
		switch {
		case !sound || len(suffixes) > 1 && slices.Contains(suffixes, "NOT") && l.holdsDirective(body):
		case len(suffixes) > 1:
			message := fmt.Sprintf("suffixes do not combine, so FileCheck ignores %s:; %s", head,
				apart(prefix, suffixes))
			return advice{message: message}
		case isLiteral && head != right+literal:
			a := advice{message: fmt.Sprintf(
				"FileCheck ignores %s:, as LITERAL stands last and in braces; write %s%s:", head, right, literal)}
			// Without braces, and with nothing to take literally, it may be a prefix of its own.
			if strings.Contains(head, literal) || hasBlock(pattern) {
				a.old, a.new = head, right+literal
			}
			return a
		default:
			return advice{}
		}
	}
	return advice{}
}

// splitJoined reads what follows a prefix. It is sound if it has nothing but suffixes and the modifier.
func splitJoined(tail string) (suffixes []string, isLiteral, sound bool) {
	parts := strings.Split(strings.ReplaceAll(tail, literal, "-LITERAL"), "-")
	for i := 1; i < len(parts); i++ {
		switch part := parts[i]; {
		case part == "LITERAL":
			isLiteral = true
		case part == "COUNT" && i+1 < len(parts) && isNumber(parts[i+1]):
			suffixes = append(suffixes, part+"-"+parts[i+1])
			i++
		case slices.Contains(directive.Suffixes[directive.Next:], part):
			suffixes = append(suffixes, part)
		default:
			return nil, false, false
		}
	}
	return suffixes, isLiteral, parts[0] == ""
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func hasBlock(text string) bool { return strings.Contains(text, "{{") || strings.Contains(text, "[[") }

// apart says how to get what several suffixes were meant to give.
func apart(prefix string, suffixes []string) string {
	count := slices.IndexFunc(suffixes, func(s string) bool { return strings.HasPrefix(s, "COUNT-") })
	switch {
	case count >= 0 && len(suffixes) == 2:
		return fmt.Sprintf("write %s-%s: on %s lines", prefix, suffixes[1-count], suffixes[count][len("COUNT-"):])
	case slices.Contains(suffixes, "DAG") && slices.Contains(suffixes, "SAME"):
		return fmt.Sprintf("add {{.*}} and the pattern to the %s-DAG: line before", prefix)
	}
	choices := make([]string, len(suffixes))
	for i, suffix := range suffixes {
		choices[i] = prefix + "-" + suffix + ":"
	}
	return "write " + strings.Join(slices.Compact(choices), " or ")
}
