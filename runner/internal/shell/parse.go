// Package shell is lit's internal shell. It is not POSIX: there are no variables, comments or groups,
// so $vgpr0, {a,b}, # and -passes=f(x) are plain words, and &&, || and ; all bind alike, from the left.
package shell

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A List is the pipelines of one RUN line, in order.
type List []Item

// An Item is a pipeline and the operator that joins it to what comes before.
type Item struct {
	Operator string // "&&", "||", ";" or "&"; empty for the first
	Pipeline Pipeline
}

// A Pipeline is commands joined by |.
type Pipeline []Command

// A Command is one stage of a pipeline.
type Command struct {
	Words     []Word
	Redirects []Redirect

	args []string // the text of the words, if it comes from Parse
}

// A Word is an argument with its quotes removed.
type Word struct {
	Text      string
	glob      string // the pattern, if there is an unquoted * or ?
	expansion bool   // it has a $ or ` that another shell would act on
}

// A Redirect is an operator such as "<", ">>" or "2>&" with the word after it.
type Redirect struct {
	Operator string
	Target   Word
}

// Args returns the text of the command's words, which the caller must not change.
func (c Command) Args() []string {
	if c.args != nil {
		return c.args
	}
	args := make([]string, len(c.Words))
	for i, w := range c.Words {
		args[i] = w.Text
	}
	return args
}

// Parse reads a command line. A blank line is an empty List.
func Parse(line string) (List, error) {
	var (
		list     List
		item     Item
		command  Command
		redirect string
		words    = make([]Word, 0, 16)   // of the command
		commands = make([]Command, 0, 4) // of the pipeline
	)
	for l := (lexer{rest: line}); ; {
		t, err := l.next()
		if err != nil {
			return nil, err
		}
		isWord := t.operator == ""
		switch {
		case redirect != "":
			if t.operator == "<" && redirect == "<" {
				return nil, errors.New(unsupported("a here-document (<<)"))
			}
			if !isWord || t.word.Text == "" {
				return nil, fmt.Errorf("%s needs a file name after it", redirect)
			}
			command.Redirects = append(command.Redirects, Redirect{redirect, t.word})
			redirect = ""
		case isWord && (t.word.Text != "" || len(words) > 0):
			words = append(words, t.word)
		case len(words) == 0:
			switch {
			case t.operator == endOfLine && len(list) == 0 && len(commands) == 0:
				return nil, nil
			case t.operator == endOfLine && item.Operator == "&" && len(commands) == 0:
				return nil, errors.New(unsupported(background))
			case isWord:
				return nil, errors.New("the name of a command is empty")
			}
			return nil, fmt.Errorf("expected a command before %s", t.operator)
		case strings.ContainsAny(t.operator, "<>"):
			redirect = t.operator
		default:
			command.Words = make([]Word, len(words))
			copy(command.Words, words)
			command.args = command.Args()
			commands, command, words = append(commands, command), Command{}, words[:0]
			if t.operator != "|" {
				item.Pipeline, commands = append(item.Pipeline, commands...), commands[:0]
				list, item = append(list, item), Item{Operator: t.operator}
			}
			if t.operator == endOfLine {
				return list, nil
			}
		}
	}
}

const endOfLine = "the end of the line"

var operators = []string{"||", "&&", "&>", ">&", ">>", "<&", "|", "&", ";", ">", "<"}

// A token is an operator or, if that is empty, a word.
type token struct {
	operator string
	word     Word
}

type lexer struct{ rest string }

func (l *lexer) operator() string {
	if strings.IndexByte("|&;<>", l.rest[0]) >= 0 {
		for _, operator := range operators {
			if rest, ok := strings.CutPrefix(l.rest, operator); ok {
				l.rest = rest
				return operator
			}
		}
	}
	return ""
}

func (l *lexer) next() (token, error) {
	if l.rest = strings.TrimLeftFunc(l.rest, unicode.IsSpace); l.rest == "" {
		return token{operator: endOfLine}, nil
	}
	if operator := l.operator(); operator != "" {
		return token{operator: operator}, nil
	}
	word, err := l.word()
	if err != nil {
		return token{}, err
	}
	// Digits that touch a redirection are its file descriptor.
	if l.rest != "" && (l.rest[0] == '>' || l.rest[0] == '<') && word.Text != "" &&
		strings.Trim(word.Text, "0123456789") == "" {
		return token{operator: word.Text + l.operator()}, nil
	}
	return token{word: word}, nil
}

func endsPlainRun(r rune) bool {
	switch r {
	case '|', '&', ';', '<', '>', '\'', '"', '\\':
		return true
	}
	return unicode.IsSpace(r)
}

// A piece is a part of a word that is all quoted or all bare.
type piece struct {
	text   string
	quoted bool
}

// ordinary holds the bytes that mean nothing to the shell and are certainly no space.
var ordinary = func() (is [256]bool) {
	for c := '!'; c < utf8.RuneSelf; c++ {
		is[c] = !endsPlainRun(c) && !strings.ContainsRune("$`*?", c)
	}
	return is
}()

func (l *lexer) word() (w Word, err error) {
	n := 0
	for n < len(l.rest) && ordinary[l.rest[n]] {
		n++
	}
	if n == len(l.rest) || l.rest[n] == ' ' {
		w.Text, l.rest = l.rest[:n], l.rest[n:]
		return w, nil
	}
	pieces := make([]piece, 0, 4)
	for l.rest != "" {
		p, quote := piece{quoted: true}, l.rest[0]
		switch n := strings.IndexFunc(l.rest, endsPlainRun); {
		case n < 0:
			p, l.rest = piece{text: l.rest}, ""
		case n > 0:
			p, l.rest = piece{text: l.rest[:n]}, l.rest[n:]
		case quote == '\'' || quote == '"':
			p.text, err = l.quoted(quote)
		case quote != '\\':
			return join(w, pieces), nil
		case len(pieces) == 0 || runtime.GOOS == "windows": // as in lit, a backslash that starts a word is text
			p.text, l.rest = `\`, l.rest[1:]
		case len(l.rest) == 1:
			err = errors.New("a backslash ends the line")
		default:
			_, size := utf8.DecodeRuneInString(l.rest[1:])
			p.text, l.rest = l.rest[1:1+size], l.rest[1+size:]
		}
		if err != nil {
			return Word{}, err
		}
		w.expansion = w.expansion || (!p.quoted || quote == '"') && strings.ContainsAny(p.text, "$`")
		pieces = append(pieces, p)
	}
	return join(w, pieces), nil
}

func join(w Word, pieces []piece) Word {
	var text strings.Builder
	isGlob := false
	for _, p := range pieces {
		isGlob = isGlob || !p.quoted && strings.ContainsAny(p.text, "*?")
		if len(pieces) > 1 {
			text.WriteString(p.text)
		}
	}
	w.Text = text.String()
	if len(pieces) == 1 {
		w.Text = pieces[0].text
	}
	if isGlob {
		text.Reset()
		for _, p := range pieces {
			if p.quoted {
				text.WriteString(EscapeGlob(p.text))
			} else {
				text.WriteString(strings.ReplaceAll(p.text, "[!", "[^"))
			}
		}
		w.glob = text.String()
	}
	return w
}

func (l *lexer) quoted(quote byte) (string, error) {
	var b strings.Builder
	for i := 1; i < len(l.rest); i++ {
		c := l.rest[i]
		if c == quote {
			l.rest = l.rest[i+1:]
			return b.String(), nil
		}
		if quote == '"' && c == '\\' && i+1 < len(l.rest) && strings.IndexByte(`"\$`, l.rest[i+1]) >= 0 {
			i++
		}
		b.WriteByte(l.rest[i])
	}
	return "", fmt.Errorf("the quote %c is never closed", quote)
}
