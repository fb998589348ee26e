package report

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

	"kfeed/internal/console"
	"kfeed/internal/problem"
	"kfeed/internal/record"
)

const templateName = "--report-format"

var fieldNames = []string{
	"source", "line", "status", "topic", "partition", "offset", "timestamp", "key_size", "value_size", "error",
}

// A Template is a checked --report-format.
type Template struct {
	parsed *template.Template
}

// ParseTemplate checks text as far as can be done before there are receipts:
// its syntax, the fields in every branch, and a trial with each status. Its
// error is a problem of kind Usage.
func ParseTemplate(text string) (*Template, error) {
	refuse := func(err error) (*Template, error) {
		return nil, problem.New(problem.Usage, "%s", strings.TrimPrefix(err.Error(), "template: ")). // text/template offers only text
														WithHint("write a Go template such as '{{.partition}} {{.offset}}'; the fields are .%s", strings.Join(fieldNames, ", ."))
	}
	if text == "" {
		return refuse(fmt.Errorf("%s is empty", templateName))
	}
	parsed, err := template.New(templateName).Option("missingkey=error").Parse(text)
	if err != nil {
		return refuse(err)
	}
	for _, each := range parsed.Templates() {
		if name := unknownField(each.Root); name != "" {
			return refuse(fmt.Errorf("%s: a receipt has no field .%s", templateName, name))
		}
	}
	t := &Template{parsed}
	if err := t.try(); err != nil {
		return refuse(err)
	}
	return t, nil
}

func (t *Template) try() error {
	// The texts are long, so that a template may slice them.
	long := strings.Repeat("x", 256)
	p := &page{source: long, topics: []string{long}, problems: []*problem.Error{{Message: long}}}
	f := newTemplateFormat(t, false)
	for _, status := range []record.Status{record.Acked, record.Sent, record.Failed, record.Unknown} {
		if _, err := f.appendReceipt(nil, p, &entry{line: 1, status: status}, &detail{}); err != nil {
			return err
		}
	}
	return nil
}

// unknownField returns the first name under nodes that is not a receipt's field.
func unknownField(nodes ...parse.Node) string {
	for _, node := range nodes {
		var name string
		switch n := node.(type) {
		case *parse.FieldNode:
			name = unlessField(n.Ident)
		case *parse.VariableNode:
			name = unlessField(n.Ident[1:])
		case *parse.ChainNode:
			name = cmp.Or(unknownField(n.Node), unlessField(n.Field))
		case *parse.ListNode:
			if n != nil {
				name = unknownField(n.Nodes...)
			}
		case *parse.PipeNode:
			for i := 0; n != nil && i < len(n.Cmds); i++ {
				name = cmp.Or(name, unknownField(n.Cmds[i].Args...))
			}
		case *parse.ActionNode:
			name = unknownField(n.Pipe)
		case *parse.TemplateNode:
			name = unknownField(n.Pipe)
		case *parse.IfNode:
			name = unknownField(n.Pipe, n.List, n.ElseList)
		case *parse.WithNode:
			name = unknownField(n.Pipe, n.List, n.ElseList)
		case *parse.RangeNode:
			name = unknownField(n.Pipe, n.List, n.ElseList)
		}
		if name != "" {
			return name
		}
	}
	return ""
}

func unlessField(path []string) string {
	if name := strings.Join(path, "."); !slices.Contains(fieldNames, name) {
		return name
	}
	return ""
}

// A nullNumber prints as null and compares as -1. A nil would make
// {{if gt .value_size 100}} fail in the middle of a run.
type nullNumber int64

func (nullNumber) Format(s fmt.State, _ rune) { formatNull(s) }

// A nullText prints as null and is empty, so {{if .error}} works.
type nullText string

func (nullText) Format(s fmt.State, _ rune) { formatNull(s) }

// formatNull keeps the width of a printf verb, whatever the verb.
func formatNull(s fmt.State) {
	width, _ := s.Width()
	if s.Flag('-') {
		width = -width
	}
	_, _ = fmt.Fprintf(s, "%*s", width, "null")
}

type templateFormat struct {
	template *template.Template
	escape   bool
	fields   map[string]any
}

func newTemplateFormat(t *Template, forTerminal bool) *templateFormat {
	return &templateFormat{template: t.parsed, escape: forTerminal, fields: map[string]any{}}
}

func (f *templateFormat) appendReceipt(dst []byte, p *page, e *entry, d *detail) ([]byte, error) {
	var message string
	if why := p.reason(e); why != nil {
		message = why.Message
	}
	f.setText("source", p.source)
	f.setNumber("line", e.line)
	f.setText("status", e.status.String())
	f.setText("topic", p.topics[d.topic])
	f.setNumber("partition", int64(d.partition))
	f.setNumber("offset", d.offset)
	f.setNumber("timestamp", d.timestamp)
	f.setNumber("key_size", int64(d.keySize))
	f.setNumber("value_size", int64(d.valueSize))
	f.setText("error", message)

	out := bytes.NewBuffer(dst)
	if err := f.template.Execute(out, f.fields); err != nil {
		return nil, err
	}
	return append(out.Bytes(), '\n'), nil
}

func (f *templateFormat) setText(name, text string) {
	switch {
	case text == "":
		f.fields[name] = nullText("")
	case f.escape:
		f.fields[name] = console.Escape(text)
	default:
		f.fields[name] = text
	}
}

func (f *templateFormat) setNumber(name string, n int64) {
	if n == absent {
		f.fields[name] = nullNumber(absent)
	} else {
		f.fields[name] = n
	}
}
