package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/viper"
	"go.yaml.in/yaml/v3"

	"kfeed/internal/problem"
)

// maxMembers bounds what YAML's aliases can multiply a file into.
const maxMembers = 100_000

// A member is one name of a YAML mapping, with its value as it was written.
type member struct {
	name  string
	value *yaml.Node
	place string
	// inBraces says that the name may be the rest of a secret, after a comma.
	inBraces bool
}

// A yamlFile is viper's decoder for the config file. Viper's own would lose the
// line numbers, and turn 0123 into 83 and 1.10 into 1.1.
type yamlFile struct {
	path   string
	refuse func(*problem.Error)
	seen   int
}

func (f *yamlFile) Decoder(string) (viper.Decoder, error) { return f, nil }

func (f *yamlFile) Decode(text []byte, into map[string]any) error {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for found := false; ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		root := document.Content[0]
		if isEmpty(root) {
			continue
		}
		if found {
			return fmt.Errorf("line %d: a second document starts", document.Line)
		}
		found = true
		for _, m := range f.members(member{name: "the file", value: root, place: f.place(root)}) {
			into[foldChoice(m.name)] = m
		}
	}
}

// sections returns the members at the top of the file, by their folded names.
func (f *yamlFile) sections(text string) map[string]member {
	v := viper.NewWithOptions(viper.KeyDelimiter("::"), viper.WithDecoderRegistry(f))
	v.SetConfigType("yaml")
	if err := v.ReadConfig(strings.NewReader(text)); err != nil {
		_, reason, _ := strings.Cut(err.Error(), ": ")
		if strings.Contains(reason, "anchor") {
			// The message would quote the value, which may be a password.
			reason = "a value starts with * but names no anchor"
		}
		f.refuse(usage("%s is not valid YAML: %s", f.path, strings.TrimPrefix(reason, "yaml: ")).
			WithHint("indent with spaces, and put values that hold punctuation in single quotes"))
		return nil
	}
	sections := map[string]member{}
	for _, name := range v.AllKeys() {
		sections[name], _ = v.Get(name).(member)
	}
	return sections
}

func (f *yamlFile) place(node *yaml.Node) string { return fmt.Sprintf("%s:%d", f.path, node.Line) }

func isEmpty(node *yaml.Node) bool { return node.Tag == "!!null" && node.Value == "" }

func follow(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// members lists a mapping, with what << merges into it.
func (f *yamlFile) members(of member) []member {
	if of.value == nil || of.value.Tag == "!!null" || f.seen > maxMembers {
		return nil
	}
	if of.value.Kind != yaml.MappingNode {
		f.refuse(usage("%s must hold names with values", of.name).At(of.place).WithHint("write NAME: VALUE, with a space after the colon"))
		return nil
	}
	var own, merged []member
	places := map[string]string{}
	for pair := range slices.Chunk(of.value.Content, 2) {
		if f.seen++; f.seen > maxMembers {
			f.refuse(usage("%s holds more than %d names", f.path, maxMembers).WithHint("look for an anchor that merges itself"))
			return nil
		}
		m := member{pair[0].Value, follow(pair[1]), f.place(pair[0]), of.value.Style&yaml.FlowStyle != 0}
		switch earlier, repeated := places[foldChoice(m.name)]; {
		case pair[0].Tag == "!!merge" && m.value.Kind == yaml.SequenceNode:
			for _, each := range m.value.Content {
				merged = append(merged, f.members(member{m.name, follow(each), m.place, m.inBraces})...)
			}
		case pair[0].Tag == "!!merge":
			merged = append(merged, f.members(m)...)
		case repeated:
			f.refuse(usage("this name is already given at %s", earlier).At(m.place).WithHint("keep one; letter case does not tell names apart"))
		default:
			own, places[foldChoice(m.name)] = append(own, m), m.place
		}
	}
	for _, m := range merged {
		if _, overridden := places[foldChoice(m.name)]; !overridden {
			own, places[foldChoice(m.name)] = append(own, m), m.place
		}
	}
	return own
}

// text returns a value as it was written, and a list with commas between. Its
// errors quote no name: a comma in a bare secret makes a name of the rest.
func (f *yamlFile) text(m member) (string, bool) {
	if m.value == nil {
		return "", false
	}
	items := []*yaml.Node{m.value}
	if m.value.Kind == yaml.SequenceNode {
		items = m.value.Content
	}
	var texts []string
	for _, item := range items {
		var p *problem.Error
		switch item = follow(item); {
		case item.Kind == yaml.MappingNode && len(item.Content) == 2 && len(item.Content[0].Content) == 2:
			p = unfilled("{{ " + item.Content[0].Content[0].Value + " }}")
		case item.Kind != yaml.ScalarNode:
			p = usage("expected one value, not more names").WithHint("write a property's name whole, as in linger.ms: 20")
		case item.Style&yaml.TaggedStyle != 0 && item.Tag != "!!str":
			p = usage("YAML takes a value that starts with ! for a tag").WithHint("put the value in single quotes")
		case isEmpty(item):
			p = usage("a name has no value").WithHint("write NAME: VALUE, with single quotes around a value that is empty or holds , # or &")
		default:
			texts = append(texts, item.Value)
			continue
		}
		f.refuse(p.At(m.place))
		return "", false
	}
	return strings.Join(texts, ","), true
}
