// Package credentials reads the files with which kfeed trusts a server and
// proves itself to one.
package credentials

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"os"

	"kfeed/internal/problem"
)

// A File is a path, and the setting that gave it. An empty Path is no file.
type File struct{ Path, Place string }

// TLSFiles are the PEM files of one kind of connection.
type TLSFiles struct {
	// CA takes the place of the system's authorities.
	CA File
	// Certificate holds the key too, if there is no Key.
	Certificate, Key File
}

// Config reads the files.
func (f TLSFiles) Config() (*tls.Config, *problem.Error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if f.CA.Path != "" {
		text, err := os.ReadFile(f.CA.Path)
		if err != nil {
			return nil, problem.New(problem.Usage, "%w", err).At(f.CA.Place)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(text) {
			return nil, problem.New(problem.Usage, "%s holds no PEM certificate", f.CA.Path).At(f.CA.Place).
				WithHint("give a file with a BEGIN CERTIFICATE line")
		}
	}
	if f.Certificate.Path != "" {
		pair, err := tls.LoadX509KeyPair(f.Certificate.Path, cmp.Or(f.Key.Path, f.Certificate.Path))
		if err != nil {
			return nil, problem.New(problem.Usage, "cannot load the client certificate: %w", err).At(f.Certificate.Place).
				WithHint("give a PEM certificate and its unencrypted key")
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
