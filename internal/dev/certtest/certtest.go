// Package certtest issues certificates for tests, and writes them in each kind of store.
package certtest

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"github.com/youmark/pkcs8"
	"software.sslmate.com/src/go-pkcs12"
)

// An Identity is a key, with its certificate and then its issuers'.
type Identity struct {
	Key   *ecdsa.PrivateKey
	Chain []*x509.Certificate
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// NewAuthority returns an identity that signed itself.
func NewAuthority(name string) Identity { return Identity{}.Issue(name) }

// Issue returns an identity that is good for a day.
func (id Identity) Issue(name string, hosts ...string) Identity {
	return id.IssueUntil(time.Now().Add(24*time.Hour), name, hosts...)
}

// IssueUntil returns an identity that expires at end. Without hosts, it can issue others.
func (id Identity) IssueUntil(end time.Time, name string, hosts ...string) Identity {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotBefore: end.Add(-48 * time.Hour), NotAfter: end,
		BasicConstraintsValid: true, IsCA: len(hosts) == 0,
	}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	parent, signer := template, key
	if id.Key != nil {
		parent, signer = id.Chain[0], id.Key
	}
	leaf := must(x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, template, parent, key.Public(), signer))))
	return Identity{key, append([]*x509.Certificate{leaf}, id.Chain...)}
}

// Server returns the settings of a server, which demands a client certificate if
// it is given an authority for them.
func (id Identity) Server(clients ...Identity) *tls.Config {
	config := &tls.Config{Certificates: []tls.Certificate{must(tls.X509KeyPair(id.ChainPEM(), id.KeyPEM("")))}, ClientCAs: x509.NewCertPool()}
	for _, authority := range clients {
		config.ClientAuth = tls.RequireAndVerifyClientCert
		config.ClientCAs.AddCert(authority.Chain[0])
	}
	return config
}

// ChainPEM returns the certificates.
func (id Identity) ChainPEM() (text []byte) {
	for _, c := range id.Chain {
		text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.Raw})...)
	}
	return text
}

// KeyPEM returns the key as PKCS8, encrypted unless password is empty.
func (id Identity) KeyPEM(password string) []byte {
	kind := "PRIVATE KEY"
	if password != "" {
		kind = "ENCRYPTED " + kind
	}
	return pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: must(pkcs8.MarshalPrivateKey(id.Key, []byte(password), nil))})
}

// PKCS12 returns a keystore.
func (id Identity) PKCS12(password string) []byte {
	return must(pkcs12.Modern.Encode(id.Key, id.Chain[0], id.Chain[1:], password))
}

// JKS returns a store that trusts an authority, and holds the keys of identities.
func JKS(password, keyPassword string, authority Identity, identities ...Identity) []byte {
	store := keystore.New()
	wrap := func(c *x509.Certificate) keystore.Certificate {
		return keystore.Certificate{Type: "X.509", Content: c.Raw}
	}
	must(0, store.SetTrustedCertificateEntry("root", keystore.TrustedCertificateEntry{Certificate: wrap(authority.Chain[0])}))
	for _, id := range identities {
		entry := keystore.PrivateKeyEntry{PrivateKey: must(x509.MarshalPKCS8PrivateKey(id.Key))}
		for _, c := range id.Chain {
			entry.CertificateChain = append(entry.CertificateChain, wrap(c))
		}
		must(0, store.SetPrivateKeyEntry(id.Chain[0].Subject.CommonName, entry, []byte(keyPassword)))
	}
	var data bytes.Buffer
	must(0, store.Store(&data, []byte(password)))
	return data.Bytes()
}

// Write returns the path of a new file, whose name tells nothing of its kind.
func Write(t testing.TB, parts ...[]byte) string {
	path := filepath.Join(t.TempDir(), "store.bin")
	must(0, os.WriteFile(path, bytes.Join(parts, nil), 0o600))
	return path
}
