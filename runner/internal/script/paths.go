package script

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// A builtin is one of the substitutions that every test has, such as %s.
type builtin struct {
	key   string
	temp  bool
	value func(*Context) string
}

func (c *Context) temp() string { return c.TempBase + ".tmp" }

var builtins = func() []builtin {
	root := func(path string) string { return filepath.VolumeName(path) + string(filepath.Separator) }
	tempStem := func(c *Context) string { return filepath.Base(c.TempBase) }
	sourceDir := func(c *Context) string { return filepath.Dir(c.Source) }
	list := []builtin{
		{"%{pathsep}", false, func(*Context) string { return string(os.PathListSeparator) }},
		{"%{fs-sep}", false, func(*Context) string { return string(filepath.Separator) }},
		{"%{fs-src-root}", false, func(c *Context) string { return root(c.Source) }},
		{"%{fs-tmp-root}", false, func(c *Context) string { return root(c.TempBase) }},
		{"%{s:basename}", false, func(c *Context) string { return filepath.Base(c.Source) }},
		{"%{t:stem}", true, tempStem},
		{"%basename_t", true, tempStem},
		{"%/et", true, func(c *Context) string { return strings.ReplaceAll(c.temp(), `\`, `\\\\\\\\`) }},
	}
	for _, path := range []builtin{
		{"s", false, func(c *Context) string { return c.Source }},
		{"S", false, sourceDir},
		{"p", false, sourceDir},
		{"t", true, (*Context).temp},
		{"T", true, func(c *Context) string { return filepath.Dir(c.TempBase) }},
	} {
		for _, form := range pathForms {
			list = append(list, builtin{form.before + path.key + form.after, path.temp,
				func(c *Context) string { return form.spell(path.value(c)) }})
		}
	}
	return list
}()

// pathForms are the spellings that each of %s, %S, %p, %t and %T comes in.
var pathForms = []struct {
	before, after string
	spell         func(string) string
}{
	{"%", "", func(p string) string { return p }},
	{"%/", "", filepath.ToSlash},
	{"%{", ":real}", realPath},
	{"%{/", ":real}", func(p string) string { return filepath.ToSlash(realPath(p)) }},
	{"%{/", ":regex_replacement}", func(p string) string {
		return strings.NewReplacer("@", `\@`, "&", `\&`).Replace(filepath.ToSlash(p))
	}},
	{"%:", "", func(p string) string {
		volume := filepath.VolumeName(p)
		return strings.TrimPrefix(strings.TrimSuffix(volume, ":")+filepath.ToSlash(p[len(volume):]), "/")
	}},
}

// realPath resolves the links in as much of path as exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(realPath(dir), filepath.Base(path))
	}
	return path
}

// SuiteRootKey stands for the folder of a suite's config.toml.
const SuiteRootKey = "%{suite-root}"

// builtinAt returns the builtin whose key s starts with.
func (c *Context) builtinAt(s string) (builtin, bool) {
	if c.SuiteRoot != "" && strings.HasPrefix(s, SuiteRootKey) {
		return builtin{SuiteRootKey, false, func(c *Context) string { return c.SuiteRoot }}, true
	}
	if i := slices.IndexFunc(builtins, func(b builtin) bool { return strings.HasPrefix(s, b.key) }); i >= 0 {
		return builtins[i], true
	}
	return builtin{}, false
}

func (c *Context) valueOf(b builtin) string {
	if c.ForwardSlashes {
		return filepath.ToSlash(b.value(c))
	}
	return b.value(c)
}

// substituteBuiltins leaves a mark in place of a path that a shell would split or interpret, for quotePaths.
func (c *Context) substituteBuiltins(line string, command *Command) string {
	out := make([]byte, 0, 512)
	for {
		i := strings.IndexByte(line, '%')
		if i < 0 {
			return string(append(out, line...))
		}
		out = append(out, line[:i]...)
		b, ok := c.builtinAt(line[i:])
		if !ok {
			out = append(out, '%')
			line = line[i+1:]
			continue
		}
		value := c.valueOf(b)
		if strings.ContainsFunc(value, needsQuoting) {
			value = pathMark + b.key[1:] + pathMark
		}
		out = append(out, value...)
		command.UsesTemp = command.UsesTemp || b.temp
		command.FollowsLinks = command.FollowsLinks || strings.HasSuffix(b.key, ":real}")
		line = line[i+len(b.key):]
	}
}

func needsQuoting(r rune) bool {
	switch r {
	case '\'', '"', '\\', '$', '`', '|', '&', ';', '<', '>', '(', ')', '{', '}', '[', ']', '*', '?', '#', '%', '!':
		return r != filepath.Separator
	}
	return unicode.IsSpace(r)
}

// quotePaths replaces each mark with its path, quoted to suit the place: bare, or within '…' or "…".
// The spellings mean the same to the internal shell and to bash.
func (c *Context) quotePaths(line string) string {
	if !strings.Contains(line, pathMark) {
		return line
	}
	var out strings.Builder
	var quote byte
	for line != "" {
		if marked, ok := strings.CutPrefix(line, pathMark); ok {
			key, rest, closed := strings.Cut(marked, pathMark)
			if b, ok := c.builtinAt("%" + key); ok && closed {
				out.WriteString(quoteWithin(quote, c.valueOf(b)))
				line = rest
				continue
			}
		}
		n := 1
		switch ch := line[0]; {
		case ch == '\\' && quote != '\'':
			n = min(2, len(line))
		case ch == quote:
			quote = 0
		case quote == 0 && (ch == '"' || ch == '\''):
			quote = ch
		}
		out.WriteString(line[:n])
		line = line[n:]
	}
	return out.String()
}

func quoteWithin(quote byte, path string) string {
	if quote == '"' {
		return strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\"'`'\"").Replace(path)
	}
	path = strings.ReplaceAll(path, "'", `'"'"'`)
	if quote == 0 {
		return "'" + path + "'"
	}
	return path
}
