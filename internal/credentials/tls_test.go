package credentials

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestClientCertificate(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()

	write := func(text []byte) File {
		path := filepath.Join(t.TempDir(), "file.pem")
		if err := os.WriteFile(path, text, 0o600); err != nil {
			t.Fatal(err)
		}
		return File{Path: path}
	}
	der, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	key := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	ca := write(certificate)

	for name, c := range map[string]struct {
		files    TLS
		connects bool
	}{
		"two files":      {TLS{CA: ca, Certificate: ca, Key: write(key)}, true},
		"one file":       {TLS{CA: ca, Certificate: write(slices.Concat(key, certificate))}, true},
		"no certificate": {TLS{CA: ca}, false},
		"no authority":   {TLS{Certificate: ca, Key: write(key)}, false},
	} {
		config, failure := c.files.Config()
		if failure != nil {
			t.Fatalf("%s: %v", name, failure)
		}
		response, err := (&http.Client{Transport: &http.Transport{TLSClientConfig: config}}).Get(server.URL)
		if err == nil {
			response.Body.Close()
		}
		if (err == nil) != c.connects {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := (TLS{Certificate: ca}).Config(); err == nil {
		t.Error("a certificate without its key was accepted")
	}
}
