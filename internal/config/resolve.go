package config

import (
	"os"
	"slices"
	"strings"

	"kfeed/internal/problem"
)

var (
	providerReference = pattern(`\$\{(env|file):([^}]*)\}`)
	placeholder       = pattern(`\{\{ *[A-Za-z_][\w.-]* *\}\}|^(?:<[A-Z][A-Z_ -]+>|<(?:username|password)>|\{YOUR\.[A-Z.]+\})$`)
)

// resolve replaces the references in a file's value, as Kafka's own config
// providers do. What they yield is not searched for more.
func (ld *loader) resolve(s *setting, text, dir string) (string, *problem.Error) {
	// A JAAS entry's options are checked one by one, since each can be overridden.
	if found := placeholder().FindString(text); found != "" && s.name != jaasConfig {
		return "", unfilled(found)
	}
	var failure *problem.Error
	size := len(text)
	text = providerReference().ReplaceAllStringFunc(text, func(reference string) (value string) {
		if failure != nil {
			return ""
		}
		parts := providerReference().FindStringSubmatch(reference)
		if parts[1] == "env" {
			value, failure = fromEnvironment(parts[2])
		} else {
			value, failure = ld.fromFile(parts[2], dir)
		}
		if size += len(value); size > maxSettingsFile {
			failure = usage("its references make the value larger than %s", formatSize(maxSettingsFile)).WithHint("check what they name")
		}
		return value
	})
	return text, failure
}

func unfilled(placeholder string) *problem.Error {
	return usage("%s is a placeholder that was never filled in", placeholder).WithHint("put the real value in its place")
}

func fromEnvironment(name string) (string, *problem.Error) {
	if value := os.Getenv(name); value != "" {
		return value, nil
	}
	return "", usage("the variable %s is not set", name).WithHint("export it, or give the value itself")
}

func (ld *loader) fromFile(reference, dir string) (string, *problem.Error) {
	// The last colon, since a Windows path has one of its own.
	colon := strings.LastIndexByte(reference, ':')
	if colon < 1 {
		return "", usage("a file reference needs a path and a key").WithHint("write ${file:PATH:KEY}, where PATH is a properties file")
	}
	path, key := locate(reference[:colon], dir), reference[colon+1:]
	entries, problems := ld.readProperties(path)
	if len(problems) > 0 {
		return "", problems[0]
	}
	for _, e := range slices.Backward(entries) {
		if e.property == key {
			return e.text, nil
		}
	}
	return "", usage("%s has no key %q", path, key).WithHint("add a line %s=VALUE to it", key)
}
