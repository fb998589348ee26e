package config

// A Variable of the environment gives a setting.
type Variable struct {
	Name    string
	Setting Name
	Flag    string // empty for a secret, which has none
}

// Variables lists every variable that Load reads.
func Variables() []Variable { return newConfig().variables() }

func (c *Config) variables() (variables []Variable) {
	for _, s := range c.settings() {
		for _, flag := range s.flagNames() {
			variables = append(variables, Variable{variableFor(flag), s.name, flag})
		}
		if s.variable != "" {
			variables = append(variables, Variable{Name: s.variable, Setting: s.name})
		}
	}
	return variables
}
