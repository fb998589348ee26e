package config

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// Load reads flags that AddFlags defined, variables as os.Environ gives them,
// and the files that they name. The error joins every problem; with one, only
// Warnings is meaningful.
func Load(flags *pflag.FlagSet, environ []string) (*Config, error) {
	return newConfig().load(flags, environ)
}

// LoadForSandbox is Load without any real server's address or credentials.
func LoadForSandbox(flags *pflag.FlagSet, environ []string) (*Config, error) {
	c := newConfig()
	c.sandbox = true
	return c.load(flags, environ)
}

// LoadCatalog reads only the config file, for Profiles, ProfileNames and
// ClusterNames. path is that of --config, or empty.
func LoadCatalog(path string, environ []string) (*Config, error) {
	c := newConfig()
	c.environ = environ
	c.configPath.Path = locate(cmp.Or(path, lookupVariable(environ, variableFor(string(configPath)))), "")
	c.readConfigFile()
	return c, errors.Join(c.problems...)
}

// load goes from the highest layers down, since each chooses those below it.
func (c *Config) load(flags *pflag.FlagSet, environ []string) (*Config, error) {
	c.environ = environ
	c.apply(c.defaultLayer())
	c.apply(c.variableLayer(environ))
	c.apply(c.propertyLayer(flags))
	c.apply(c.flagLayer(flags))
	c.readConfigFile()
	c.applyAimed(c.propertiesLayer(), propertiesFile)
	c.applyCluster()
	c.applyProfile()
	c.applyRules()
	c.warnOfUnaimedCredentials()
	return c, errors.Join(c.problems...)
}

// applyCluster applies the cluster that was named. One that was not typed is
// left out whole once the brokers come from anywhere else.
func (c *Config) applyCluster() {
	name, place := c.Cluster, c.place(Cluster)
	switch elsewhere := c.Explicit(Brokers); {
	case c.sandbox && c.typed(Cluster):
		c.refuse(usage("--sandbox and %s both say where to send", place).WithHint("give one of them"))
		return
	case c.sandbox || elsewhere && (name == "" || c.overridesVariable(Cluster)):
		c.Cluster, c.origins[Cluster] = "", Origin{Place: FromDefault.String()}
		return
	case name == "":
		if name, place = c.file.defaultCluster.text, c.file.defaultCluster.place; name == "" {
			return
		}
		c.origins[Cluster] = Origin{Source: FromConfigFile, Place: place}
	}
	cluster, ok := c.findCluster(name, place)
	if !ok {
		return
	}
	c.Cluster = cluster.name
	l := layer{source: FromConfigFile, entries: cluster.entries, dir: filepath.Dir(c.file.path)}
	if c.Explicit(RegistryURL) && !c.typed(Cluster) && !c.agrees(l, RegistryURL) {
		l.entries = slices.DeleteFunc(slices.Clone(l.entries), func(e entry) bool {
			s, _ := c.lookup(e.property)
			return s != nil && s.reaches == theRegistry
		})
	}
	c.applyAimed(l, Cluster)
	if !c.Explicit(Brokers) && !c.file.broken {
		c.refuse(usage("the cluster %s has no %s", cluster.name, Brokers).At(cluster.place).WithHint("add it, or give --cluster with -b"))
	}
}

// warnOfUnaimedCredentials says where a properties file's credentials go when
// neither it nor the user has named the brokers.
func (c *Config) warnOfUnaimedCredentials() {
	if c.sandbox || c.origins[Brokers].Source >= FromPropertiesFile || c.origins[Cluster].Source >= FromVariable || len(c.problems) > 0 {
		return
	}
	inFile := func(s *setting) bool {
		isCredential := s.name == Mechanism || s.name == jaasConfig || s.serves != nil ||
			slices.Contains([]Name{tlsCertificate, tlsCertificateText, tlsKey, tlsKeyText}, s.name) || strings.HasPrefix(string(s.name), "ssl.keystore.")
		return isCredential && c.origins[s.name].Source == FromPropertiesFile && c.given(s.name)
	}
	if !slices.ContainsFunc(c.settings(), inFile) {
		return
	}
	whose := "the default"
	if c.Cluster != "" {
		whose = "the default cluster " + c.Cluster
	}
	c.warn(usage("the file of %s has credentials and no %s, so they go to %s, %s", c.place(propertiesFile), Brokers, strings.Join(c.Brokers, ","), whose).
		WithHint("add %s to the file, or give -b", Brokers))
}

// overridesVariable reports whether chooser is a mere variable, and the brokers were typed or in a typed file.
func (c *Config) overridesVariable(chooser Name) bool {
	fromTypedFile := c.origins[Brokers].Source == FromPropertiesFile && c.typed(propertiesFile)
	return !c.typed(chooser) && (c.typed(Brokers) || fromTypedFile)
}

// applyAimed applies the layer that chooser named, unless a variable or a file
// would send its credentials, and the records, to other servers than its own.
func (c *Config) applyAimed(l layer, chooser Name) {
	if c.strays(l, Brokers) {
		switch source := c.origins[Brokers].Source; {
		case source == FromVariable:
			c.refuseStray("brokers", c.place(Brokers), chooser, "unset "+c.place(Brokers)+", or give -b to say which are meant")
		case source == FromPropertiesFile && !c.typed(propertiesFile):
			c.refuseStray("brokers", c.place(propertiesFile), chooser, "unset "+c.place(propertiesFile)+", or give -b to say which are meant")
		case source == FromPropertiesFile:
			c.refuseStray("brokers", c.place(Brokers), chooser, "give one of them, or give -b to say which are meant")
		case !c.typed(chooser):
			c.refuseStray("brokers", c.place(Brokers), chooser, "unset "+c.place(chooser)+", or give the file with -F to use it with these brokers")
		}
	}
	if c.origins[RegistryURL].Source == FromVariable && c.strays(l, RegistryURL) {
		c.refuseStray("registries", c.place(RegistryURL), chooser, "unset "+c.place(RegistryURL)+", or give --registry to say which is meant")
	}
	c.apply(l)
}

// strays reports whether a higher source has named other servers than a layer does.
func (c *Config) strays(l layer, list Name) bool {
	_, names := c.entryFor(l, list)
	return names && c.Explicit(list) && !c.sandbox && !c.unparsed[list] && !c.agrees(l, list)
}

func (c *Config) refuseStray(servers, place string, chooser Name, hint string) {
	c.refuse(usage("%s and %s name different %s", place, c.place(chooser), servers).WithHint("%s", hint))
}

func (c *Config) entryFor(l layer, name Name) (entry, bool) {
	for _, e := range slices.Backward(l.entries) {
		if s, _ := c.lookup(e.property); s != nil && s.name == name {
			return e, true
		}
	}
	return entry{}, false
}

// agrees reports whether a layer names every server of the list that is in effect.
func (c *Config) agrees(l layer, list Name) bool {
	e, ok := c.entryFor(l, list)
	if !ok {
		return false
	}
	alone := newConfig()
	alone.environ = c.environ
	alone.apply(layer{source: l.source, dir: l.dir, entries: []entry{e}})
	theirs := splitList(strings.ToLower(alone.setting(list).value.String()))
	return !slices.ContainsFunc(splitList(strings.ToLower(c.setting(list).value.String())), func(server string) bool {
		return !slices.Contains(theirs, server)
	})
}

// keptFromSandbox reports whether a setting is for a real server, and refuses a
// typed one. The command words the refusal of typed addresses and registry flags.
func (c *Config) keptFromSandbox(s *setting, e entry, source Source) bool {
	switch {
	case !c.sandbox || s.reaches == noServer || source == FromDefault:
		return false
	case source < FromProperty:
		return true
	case s.name == Brokers || s.reaches == theRegistry:
		return false
	}
	c.refuse(usage("%s cannot act: the sandbox needs no connection settings", e.place).WithHint("leave it out"))
	return true
}
