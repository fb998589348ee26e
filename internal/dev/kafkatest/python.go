package kafkatest

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
)

//go:embed requirements.txt
var requirements []byte

// Python returns an interpreter that has Confluent's client, with its Avro,
// Protobuf and JSON Schema deserializers, and protoc as grpc_tools.protoc.
func Python() (string, error) { return pythonWith("Confluent's Python client", requirements) }

// DuckDB returns an interpreter that has the module duckdb.
func DuckDB() (string, error) { return pythonWith("DuckDB", []byte("duckdb==2.0.1\n")) }

func pythonWith(what string, requirements []byte) (string, error) {
	// The environment is moved once it is whole, which breaks its scripts but
	// not its interpreter.
	venv, err := cached(fmt.Sprintf("python-%.6x", sha256.Sum256(requirements)), func(dir string) error {
		scratch := filepath.Dir(dir)
		if err := os.WriteFile(filepath.Join(scratch, "requirements.txt"), requirements, 0o644); err != nil {
			return err
		}
		if err := runIn(scratch, "python3", "-m", "venv", dir); err != nil {
			return err
		}
		return runIn(scratch, filepath.Join(dir, "bin", "python"), "-m", "pip", "install", "--quiet", "--requirement", "requirements.txt")
	})
	if err != nil {
		return "", fmt.Errorf("installing %s: %w", what, err)
	}
	return filepath.Join(venv, "bin", "python"), nil
}
