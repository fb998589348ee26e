package credentials

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"errors"
	"strings"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"software.sslmate.com/src/go-pkcs12"

	"kfeed/internal/problem"
)

// How each kind of file begins. PKCS12 and a bare certificate are both DER.
const (
	jksMagic    = "\xfe\xed\xfe\xed"
	jceksMagic  = "\xce\xce\xce\xce"
	derSequence = "\x30"
)

// A store gathers the certificates and keys of files of any kind.
type store struct {
	wantKeys              bool
	password, keyPassword Secret
	passwordSetting       string

	certificates []*x509.Certificate
	keys         []crypto.Signer
}

// sourceOf names a file, or else the text that stands in for it.
func sourceOf(file File, text Secret) File {
	if file.Path == "" && text.IsSet() {
		return File{Path: "the text", Place: text.Place}
	}
	return file
}

// add reads a file and PEM text, either of which may be absent.
func (s *store) add(file File, text Secret) *problem.Error {
	if text.IsSet() {
		if err := s.addPEM(sourceOf(File{}, text), []byte(text.Reveal())); err != nil {
			return err
		}
	}
	if file.Path == "" {
		return nil
	}
	data, err := file.read()
	switch {
	case err != nil:
		return err
	case bytes.HasPrefix(data, []byte(jksMagic)):
		return s.addJKS(file, data)
	case bytes.HasPrefix(data, []byte(jceksMagic)):
		return file.fault("%s is a JCEKS store, which kfeed cannot read", file.Path).
			WithHint("convert it with keytool -importkeystore -deststoretype PKCS12")
	case bytes.HasPrefix(data, []byte(derSequence)) && !pemMarker.Match(data):
		if s.addCertificate(file, data) == nil {
			return nil
		}
		return s.addPKCS12(file, data)
	}
	return s.addPEM(file, data)
}

func (s *store) addCertificate(from File, der []byte) *problem.Error {
	certificate, err := x509.ParseCertificate(der)
	if err != nil {
		return from.fault("%s holds a certificate that cannot be read: %w", from.Path, err)
	}
	s.certificates = append(s.certificates, certificate)
	return nil
}

// addKey reports whether key is of a kind that can sign.
func (s *store) addKey(key crypto.PrivateKey) bool {
	signer, ok := key.(crypto.Signer)
	if ok {
		s.keys = append(s.keys, signer)
	}
	return ok
}

func (s *store) addJKS(from File, data []byte) *problem.Error {
	jks := keystore.New(keystore.WithOrderedAliases())
	if err := jks.Load(bytes.NewReader(data), []byte(s.password.Reveal())); err != nil {
		if !strings.Contains(err.Error(), "invalid digest") { // keystore offers only this text
			return from.fault("%s is a damaged JKS store: %w", from.Path, err)
		}
		// The password guards only the digest. Java too reads a truststore without it.
		if s.password.IsSet() || s.wantKeys {
			return locked(from, from.Path, s.password, s.passwordSetting)
		}
	}
	var failure *problem.Error
	for _, alias := range jks.Aliases() {
		chain, _ := jks.GetPrivateKeyEntryCertificateChain(alias) // fails for the other kind of entry
		if trusted, err := jks.GetTrustedCertificateEntry(alias); err == nil {
			chain = append(chain, trusted.Certificate)
		}
		for _, certificate := range chain {
			if err := s.addCertificate(from, certificate.Content); err != nil {
				return err
			}
		}
		if s.wantKeys && jks.IsPrivateKeyEntry(alias) {
			if entry, err := jks.GetPrivateKeyEntry(alias, []byte(s.keyPassword.Reveal())); err != nil {
				failure = s.lockedKey(from)
			} else if !s.addKey(parseKey(entry.PrivateKey)) {
				failure = unusableKey(from)
			}
		}
	}
	if len(s.keys) > 0 { // the others may be someone else's
		return nil
	}
	return failure
}

// addPKCS12 tries the library's readers, each of which takes one layout.
func (s *store) addPKCS12(from File, data []byte) *problem.Error {
	password := s.password.Reveal()
	key, leaf, others, err := pkcs12.DecodeChain(data, password)
	switch {
	case err == nil:
		s.addKey(key)
		s.certificates = append(append(s.certificates, leaf), others...)
		return nil
	case errors.Is(err, pkcs12.ErrIncorrectPassword):
		return locked(from, from.Path, s.password, s.passwordSetting)
	}
	if trusted, err := pkcs12.DecodeTrustStore(data, password); err == nil {
		s.certificates = append(s.certificates, trusted...)
		return nil
	}
	blocks, severalErr := pkcs12.ToPEM(data, password) //nolint:staticcheck // the only reader of several keys; parseKey copes with its labels
	if severalErr != nil {
		return from.fault("cannot read %s as PKCS12: %w", from.Path, err).
			WithHint("if it is sound, convert it to PEM with openssl pkcs12 -in FILE -out FILE.pem")
	}
	for _, block := range blocks {
		if err := s.addBlock(from, block); err != nil {
			return err
		}
	}
	return nil
}

func locked(from File, what string, password Secret, setting string) *problem.Error {
	if !password.IsSet() {
		return from.fault("%s needs a password", what).WithHint("set %s", setting)
	}
	return from.fault("wrong password for %s", what).WithHint("check %s", setting)
}

func (s *store) lockedKey(from File) *problem.Error {
	return locked(from, "the key in "+from.Path, s.keyPassword, "ssl.key.password")
}

func unusableKey(from File) *problem.Error {
	return from.fault("the key in %s is damaged, or is not RSA, ECDSA or Ed25519", from.Path)
}
