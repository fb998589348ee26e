package kafkatest

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// An Identity is a certificate and its key, as PEM files. Its methods convert
// them with the tools that people use, openssl and keytool, and return a path.
type Identity struct {
	CertFile, KeyFile string

	dir  string
	cert *x509.Certificate
	key  *rsa.PrivateKey
}

// NewAuthority returns a self-signed certificate authority.
func NewAuthority(t testing.TB, name string) *Identity {
	return newIdentity(t, nil, name, &x509.Certificate{IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign})
}

// Issue signs a certificate for a client, or for a server at 127.0.0.1 and no other name.
func (id *Identity) Issue(t testing.TB, name string) *Identity {
	return newIdentity(t, id, name, &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}})
}

func newIdentity(t testing.TB, issuer *Identity, name string, template *x509.Certificate) *Identity {
	template.Subject = pkix.Name{CommonName: name}
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().AddDate(1, 0, 0)
	id := &Identity{dir: t.TempDir(), cert: template, key: newKey(t)}
	if issuer == nil {
		issuer = id
	}
	cert, err := x509.CreateCertificate(rand.Reader, template, issuer.cert, id.key.Public(), issuer.key)
	must(t, err)
	id.cert, err = x509.ParseCertificate(cert)
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(id.key)
	must(t, err)
	id.CertFile, id.KeyFile = id.path("cert.pem"), id.path("key.pem")
	must(t, os.WriteFile(id.CertFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), 0o600))
	must(t, os.WriteFile(id.KeyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	return id
}

func newKey(t testing.TB) *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	return key
}

// A KeyCipher is a way to encrypt a PKCS #8 key, as openssl's flags.
type KeyCipher [2]string

// TripleDES is the cipher that Kafka's client reads on every Java; AES is openssl's default.
var (
	TripleDES = KeyCipher{"-v1", "PBE-SHA1-3DES"}
	AES       = KeyCipher{"-v2", "aes-256-cbc"}
)

// EncryptedKey writes the key as encrypted PKCS #8, in PEM.
func (id *Identity) EncryptedKey(t testing.TB, cipher KeyCipher, password string) string {
	path := id.path("key-" + cipher[1] + ".pem")
	must(t, runIn(id.dir, "openssl", "pkcs8", "-topk8", cipher[0], cipher[1], "-in", id.KeyFile, "-out", path, "-passout", "pass:"+password))
	return path
}

// KeyStore writes the key and certificate to a store of type JKS or PKCS12.
// Only in JKS may the key have a password of its own.
func (id *Identity) KeyStore(t testing.TB, storeType, password, keyPassword string) string {
	// keytool imports a key only from another store.
	exported, path := id.path("exported.p12"), id.path("keystore."+storeType)
	must(t, runIn(id.dir, "openssl", "pkcs12", "-export", "-name", "client", "-in", id.CertFile, "-inkey", id.KeyFile,
		"-out", exported, "-passout", "pass:"+password))
	id.keytool(t, "-importkeystore", "-srckeystore", exported, "-srcstorepass", password, "-srcalias", "client",
		"-destkeystore", path, "-deststoretype", storeType, "-deststorepass", password, "-destkeypass", keyPassword)
	return path
}

// TrustStore writes the certificate to a store of type JKS or PKCS12.
func (id *Identity) TrustStore(t testing.TB, storeType, password string) string {
	path := id.path("truststore." + storeType)
	id.keytool(t, "-importcert", "-alias", "ca", "-file", id.CertFile, "-keystore", path, "-storetype", storeType, "-storepass", password)
	return path
}

func (id *Identity) keytool(t testing.TB, args ...string) {
	for _, flag := range quickJVM {
		args = append(args, "-J"+flag)
	}
	must(t, runIn(id.dir, "keytool", append(args, "-noprompt")...))
}

func (id *Identity) path(name string) string { return filepath.Join(id.dir, name) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
