package config

import "slices"

// A pathValue is a setting's value that names a file.
type pathValue interface{ path() string }

func (f file) path() string { return f.to.Path }

// Files lists the files that the settings name or were read from, in effect or
// not. It is meaningful even if loading failed.
func (c *Config) Files() []string {
	files := slices.Clone(c.named)
	for _, s := range c.settings() {
		if v, ok := s.value.(pathValue); ok {
			files = append(files, v.path())
		}
	}
	return slices.DeleteFunc(files, func(path string) bool { return path == "" })
}

// noteFile remembers the file of an entry, which may yet be overridden.
func (c *Config) noteFile(s *setting, e entry, dir string) {
	if s == nil {
		return
	}
	if _, ok := s.value.(pathValue); ok {
		c.named = append(c.named, locate(e.text, dir))
	}
}
