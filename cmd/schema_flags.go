package cmd

import (
	"github.com/spf13/pflag"

	"kfeed/internal/serde"
)

// schemaFlags choose the schemas of keys and values, and say how they read JSON.
type schemaFlags struct {
	set *pflag.FlagSet

	key, value           selectionFlags
	protoPaths           []string
	register, noRegister bool
	framing              serde.Framing
	avroJSON             avroJSON
	ignoreUnknown        bool
}

type avroJSON uint8

const (
	plainAvroJSON avroJSON = iota
	strictAvroJSON
)

// selectionFlags choose the schema of one part.
type selectionFlags struct {
	file, subject, message string
	id                     int32
	version                string
}

func (f *schemaFlags) addFlags(flags *pflag.FlagSet) {
	f.value.addFlags(flags, string(serde.Value))
	f.addKeyFlags(flags)
	flags.BoolVar(&f.register, "register", false, "register a schema file even as a new version of its subject")
	flags.BoolVar(&f.noRegister, "no-register", false, "register nothing, not even a new subject")
}

// addKeyFlags adds only what it takes to serialize a key.
func (f *schemaFlags) addKeyFlags(flags *pflag.FlagSet) {
	f.set = flags
	f.key.addFlags(flags, string(serde.Key))
	flags.StringArrayVar(&f.protoPaths, "proto-path", nil, "look for a .proto file's imports in `FOLDER` too (repeatable)")
	flags.Var(newChoice(&f.framing, "confluent", "none"), "framing", "the `FRAMING` that precedes a schema's encoding: confluent or none")
	flags.Var(newChoice(&f.avroJSON, "plain", "strict"), "avro-json", "the `KIND` of JSON to read for Avro: plain, or the specification's strict")
	flags.BoolVar(&f.ignoreUnknown, "ignore-unknown-fields", false, "drop the fields that the schema lacks")
}

func (f *selectionFlags) addFlags(flags *pflag.FlagSet, name string) {
	flags.StringVar(&f.file, name+"-schema", "", "write "+name+"s under the schema in `FILE`; it is registered if its subject is new")
	flags.Int32Var(&f.id, name+"-schema-id", 0, "write "+name+"s under the registry's schema `ID`")
	flags.StringVar(&f.subject, name+"-subject", "", "find the "+name+"'s schema under `SUBJECT`, not TOPIC-"+name)
	flags.StringVar(&f.version, name+"-schema-version", "", "take version `N` of the "+name+"'s subject, not the latest")
	flags.StringVar(&f.message, name+"-message", "", "write "+name+"s as the Protobuf message `NAME`, not the file's first")
}
