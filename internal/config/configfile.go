package config

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"kfeed/internal/problem"
)

// A configFile is the user's named clusters and profiles.
type configFile struct {
	path                           string // empty if there is none
	broken                         bool
	defaultCluster, defaultProfile entry
	clusters, profiles             []section
}

// A section is one cluster or profile.
type section struct {
	name, place string
	extends     entry
	entries     []entry
}

func findSection(sections []section, name string) (section, bool) {
	i := slices.IndexFunc(sections, func(s section) bool { return foldChoice(s.name) == foldChoice(name) })
	if i < 0 {
		return section{}, false
	}
	return sections[i], true
}

func sectionNames(sections []section) []string {
	var names []string
	for _, s := range sections {
		names = append(names, s.name)
	}
	return names
}

// usualConfigPath is in the folder of os.UserConfigDir, but by the given
// variables, and with XDG_CONFIG_HOME honoured on every system.
func usualConfigPath(environ []string) string {
	dir, home := lookupVariable(environ, "XDG_CONFIG_HOME"), lookupVariable(environ, "HOME")
	switch {
	case dir != "":
	case runtime.GOOS == "windows":
		dir = cmp.Or(lookupVariable(environ, "APPDATA"), lookupVariable(environ, "AppData"))
	case home != "" && runtime.GOOS == "darwin":
		dir = filepath.Join(home, "Library", "Application Support")
	case home != "":
		dir = filepath.Join(home, ".config")
	}
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, "kfeed", "config.yaml")
}

// readConfigFile checks every name in the file. Values are checked when they are used.
func (c *Config) readConfigFile() {
	path := cmp.Or(c.configPath.Path, usualConfigPath(c.environ))
	c.named = append(c.named, path)
	text, p := readText(path, maxSettingsFile)
	if p != nil && c.configPath.Path == "" && (errors.Is(p, fs.ErrNotExist) || errors.Is(p, syscall.ENOTDIR)) {
		return
	}
	earlier := len(c.problems)
	defer func() { c.file.broken = len(c.problems) > earlier }()
	if p != nil {
		c.refuse(p)
		return
	}
	c.file.path = path
	f := &yamlFile{path: path, refuse: c.refuse}
	top := f.sections(text)
	known := []string{"default-cluster", "default-profile", "clusters", "profiles"}
	for _, name := range slices.Sorted(maps.Keys(top)) {
		switch {
		case strings.ContainsAny(name, "=:"):
			// Not quoted: what follows may be a secret.
			c.refuse(usage("this line is not NAME: VALUE").At(top[name].place).WithHint("put a space after the colon; for a properties file, give -F in place of --config"))
		case !slices.Contains(known, name):
			c.refuse(unknownChoice(name, known).At(top[name].place))
		}
	}
	c.file.defaultCluster, _ = f.entry(top["default-cluster"])
	c.file.defaultProfile, _ = f.entry(top["default-profile"])
	for _, m := range f.members(top["clusters"]) {
		c.file.clusters = append(c.file.clusters, c.readSection(f, m, FromConfigFile))
	}
	for _, m := range f.members(top["profiles"]) {
		c.file.profiles = append(c.file.profiles, c.readSection(f, m, FromUserProfile))
	}
	c.checkProfiles()
	if e := c.file.defaultCluster; e.text != "" {
		c.findCluster(e.text, e.place)
	}
}

func (f *yamlFile) entry(m member) (entry, bool) {
	text, ok := f.text(m)
	return entry{strings.ToLower(m.name), text, m.place}, ok
}

func (c *Config) readSection(f *yamlFile, of member, source Source) section {
	s := section{name: of.name, place: of.place}
	for _, m := range f.members(of) {
		switch e, ok := f.entry(m); {
		case !ok:
		case e.property == "extends" && source == FromUserProfile:
			s.extends = e
		case !c.knows(e.property):
			c.refuse(c.noSuchMember(m, e))
		case c.admits(e, source):
			s.entries = append(s.entries, e)
		}
	}
	return s
}

var plainName = pattern(`^[\w.-]{1,100}$`)

// noSuchMember quotes the name, unless it may be part of a secret.
func (c *Config) noSuchMember(m member, e entry) *problem.Error {
	_, isSlip := c.nearestProperty(e.property)
	if plainName().MatchString(m.name) && (!m.inBraces || isSlip || propertyName().MatchString(m.name)) {
		e.place += ": " + m.name
	}
	return c.noSuchSetting(e)
}

// admits refuses a setting that is out of place in a file.
func (c *Config) admits(e entry, source Source) bool {
	var p *problem.Error
	switch s, _ := c.lookup(e.property); {
	case s == nil:
	case s.name == Cluster || s.name == configPath || s.name == propertiesFile:
		p = usage("%s cannot be set in a file", s.name).WithHint("give --%s", s.flag)
	case source == FromUserProfile && s.name == Profile:
		p = usage("a profile cannot choose a profile").WithHint("write extends: NAME")
	case source == FromUserProfile && s.reaches != noServer:
		p = usage("%s belongs to a cluster, and a profile goes with any cluster", s.name).WithHint("move it under clusters")
	}
	if p != nil {
		c.refuse(p.At(e.place))
	}
	return p == nil
}

func (c *Config) findCluster(name, place string) (section, bool) {
	cluster, ok := findSection(c.file.clusters, name)
	switch {
	case ok || c.file.broken:
	case len(c.file.clusters) == 0:
		c.refuse(usage("there is no cluster %q: no config file names any", name).At(place).
			WithHint("add it under clusters in %s, or give -b in its place", cmp.Or(c.file.path, usualConfigPath(c.environ), "a file for --config")))
	default:
		c.refuse(unknownChoice(name, c.ClusterNames()).At(place))
	}
	return cluster, ok
}

// ClusterNames lists the clusters of the config file.
func (c *Config) ClusterNames() []string { return sectionNames(c.file.clusters) }
