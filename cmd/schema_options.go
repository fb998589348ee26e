package cmd

import (
	"slices"
	"strconv"

	"kfeed/internal/config"
	"kfeed/internal/problem"
	"kfeed/internal/registry"
	"kfeed/internal/serde"
	"kfeed/internal/serde/schema"
)

// schemaUse says what a command line has for schemas to act on.
type schemaUse struct {
	keys, values bool
	// inInput says that the input brings a schema for the values.
	inInput bool
	// sandbox says that the registry is the sandbox's, whatever the settings say.
	sandbox bool
}

// apply gives the job its choice of schemas, and reads their files. job.Extract
// and job.Input are already set.
func (f *schemaFlags) apply(job *draft, use schemaUse) error {
	cfg, o := job.Config, &job.Schemas
	*o = serde.SchemaOptions{
		Framing: f.framing, Permission: f.permission(cfg),
		GuardValues: use.values && !use.sandbox && len(cfg.Registry.URLs) > 0 && !cfg.Explicit(config.ValueFormat),
	}
	reading := schema.Options{IgnoreUnknown: f.ignoreUnknown, Strict: f.avroJSON == strictAvroJSON, Times: job.Extract.Times}
	var problems refusals
	if use.keys {
		o.Key = serde.Selection{Format: cfg.KeyFormat, Strategy: cfg.Registry.KeyStrategy, Options: reading}
		if len(job.Extract.KeyFields) == 0 {
			o.Key.Spelling, o.Key.Fixed = serde.AsWordOrJSON, fixedKey(&job.Extract)
		} else {
			// Dropping a field that was named would give different records one key.
			o.Key.Options.IgnoreUnknown = false
		}
	}
	if use.values {
		o.Value = serde.Selection{Format: cfg.ValueFormat, Strategy: cfg.Registry.ValueStrategy, Options: reading}
	}
	f.choose(string(serde.Key), "key-subject-strategy", &f.key, &o.Key, &problems)
	f.choose(string(serde.Value), "subject-strategy", &f.value, &o.Value, &problems)
	followProperties(cfg, o, use, &problems)
	if use.inInput {
		takeInputSchema(job, &problems)
	}
	f.refuseIdle(job, use, &problems)
	return problems.err()
}

func (f *schemaFlags) permission(cfg *config.Config) registry.Permission {
	switch auto := cfg.Registry.AutoRegister; {
	case f.register, auto.Value && !f.noRegister:
		return registry.NewVersions
	case f.noRegister, auto.Set:
		return registry.Nothing
	}
	return registry.NewSubjects
}

// choose completes the selection of one part from its flags.
func (f *schemaFlags) choose(part, strategy string, typed *selectionFlags, s *serde.Selection, problems *refusals) {
	file, id, subject, version, message := part+"-schema", part+"-schema-id", part+"-subject", part+"-schema-version", part+"-message"
	given := f.set.Changed
	if !s.Format.HasSchema() {
		for _, name := range []string{file, id, subject, version, message, strategy} {
			problems.add(given(name), "--"+name+" cannot act: no "+part+" is written under a schema",
				"give --"+part+"-format avro, protobuf or json-schema, for records that have a "+part)
		}
		return
	}
	for _, pair := range [][2]string{{file, id}, {file, version}, {id, version}, {id, subject}, {id, strategy}, {subject, strategy}} {
		problems.add(given(pair[0]) && given(pair[1]), "--"+pair[0]+" and --"+pair[1]+" both choose the "+part+"'s schema", "give one of them")
	}
	for _, name := range []string{subject, strategy} {
		problems.add(given(name) && given(file) && f.framing == serde.Bare, "--"+name+" cannot act: with --framing none, a schema file is not looked up", "leave it out")
	}
	for _, name := range []string{subject, message} {
		problems.add(given(name) && f.set.Lookup(name).Value.String() == "", "--"+name+" is empty", "give a name, or leave it out")
	}
	problems.add(given(message) && s.Format != serde.Protobuf, "--"+message+" cannot act: the "+part+" format is "+s.Format.String(), "it is for protobuf: leave it out")
	problems.add(given(id) && typed.id < 1, "--"+id+" must be at least 1", "give the ID that the registry shows")
	s.ID, s.Subject, s.Options.Message = int(typed.id), typed.subject, typed.message

	if names(typed.version, "latest") {
		s.Version = registry.Latest
	} else if given(version) {
		n, err := strconv.ParseInt(typed.version, 10, 32)
		problems.add(err != nil || n < 1, "--"+version+" '"+typed.version+"' is not a version", "give a number from 1, or latest")
		s.Version = int(n)
	}
	if given(file) {
		source, err := serde.LoadSchema(s.Format, typed.file, f.protoPaths)
		if s.Source = &source; err != nil {
			*problems = append(*problems, err.At("--"+file))
		}
	}
}

// followProperties lets Confluent's properties choose where no flag has.
func followProperties(cfg *config.Config, o *serde.SchemaOptions, use schemaUse, problems *refusals) {
	r := &cfg.Registry
	if o.Value.Format.HasSchema() && !o.Value.Chosen() && o.Value.Subject == "" && r.SchemaID > 0 {
		o.Value.ID = r.SchemaID
	}
	unchosen := o.Key.Format.HasSchema() && !o.Key.Chosen() || o.Value.Format.HasSchema() && !o.Value.Chosen() && !use.inInput
	if r.UseLatest.Set && !r.UseLatest.Value && unchosen {
		*problems = append(*problems, problem.New(problem.Usage, "%s, and no other schema is named", cfg.Describe(config.UseLatest)).
			WithHint("name one by file, ID or version, as with --value-schema FILE"))
	}
}

// refuseIdle refuses the flags of both parts that neither gives anything to do.
func (f *schemaFlags) refuseIdle(job *draft, use schemaUse, problems *refusals) {
	cfg, o := job.Config, &job.Schemas
	either := func(test func(*serde.Selection) bool) bool { return test(&o.Key) || test(&o.Value) }
	uses := func(formats ...serde.Format) bool {
		return either(func(s *serde.Selection) bool { return slices.Contains(formats, s.Format) })
	}
	refuse := func(name string, acts bool, why, hint string) {
		problems.add(f.set.Changed(name) && !acts, "--"+name+" cannot act: "+why, hint)
	}
	const formatHint = "name the format with --value-format or --key-format, or leave it out"
	usesSchemas := uses(serde.Avro, serde.Protobuf, serde.JSONSchema)
	refuse("framing", usesSchemas, "nothing is written under a schema", formatHint)
	refuse("ignore-unknown-fields", usesSchemas, "nothing is written under a schema", formatHint)
	refuse("avro-json", uses(serde.Avro), "nothing is written as Avro", formatHint)
	for _, name := range []string{"avro-json", "ignore-unknown-fields"} {
		refuse(name, !o.Value.Encoded || o.Key.Format.HasSchema(), "a container file's datums are sent unchanged", "leave it out")
	}
	valuesAreRead := o.Value.Format.HasSchema() && !o.Value.Encoded
	refuse("ignore-unknown-fields", valuesAreRead || !o.Key.Format.HasSchema() || o.Key.Options.IgnoreUnknown || !f.ignoreUnknown,
		"only keys are read under a schema, and a --key-field is never dropped", "leave it out, and any --key-field that the schema lacks")
	refuse("proto-path", either(func(s *serde.Selection) bool { return s.Format == serde.Protobuf && s.Source != nil }),
		"no .proto file is read", "give one with --value-schema or --key-schema")

	hasOwn := either(func(s *serde.Selection) bool { return s.Source != nil }) || o.Value.Encoded
	for _, name := range []string{"register", "no-register"} {
		refuse(name, hasOwn, "there is no schema file to register", "give one with --value-schema or --key-schema")
		refuse(name, !hasOwn || f.framing != serde.Bare, "with --framing none, nothing is registered", "leave it out")
	}
	problems.add(f.register && f.noRegister, "--register and --no-register contradict each other", "give one of them")

	asksRegistry := o.NeedsRegistry()
	// These are the ways past the check for a subject, which the registry's flags bring on.
	waivesGuard := job.Extract.Tombstone || use.values && cfg.Explicit(config.ValueFormat) && cfg.ValueFormat == serde.Bytes
	why, hint := "no schema is looked up", formatHint
	if usesSchemas {
		why, hint = "with --framing none, a schema of your own is not looked up", "leave it out; or leave out --framing none, to write the schema's ID"
	}
	for _, name := range []string{"registry", "registry-username", "registry-ca"} {
		refuse(name, asksRegistry || waivesGuard || use.sandbox, why, hint)
	}
	for _, name := range []string{"registry-username", "registry-ca"} {
		refuse(name, !use.sandbox, "the sandbox has a registry of its own", "leave it out")
	}
	url := cfg.Origin(config.RegistryURL)
	problems.add(use.sandbox && url.Source >= config.FromProperty, "--sandbox and "+url.Place+" both name a registry", "give one of them")
}
