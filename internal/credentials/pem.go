package credentials

import (
	"crypto"
	"crypto/x509"
	"encoding/pem"
	"regexp"
	"strings"

	"kfeed/internal/problem"
)

var pemMarker = regexp.MustCompile(`\s*(-----(?:BEGIN|END) [A-Z0-9 ]+-----)\s*`)

func (s *store) addPEM(from File, text []byte) *problem.Error {
	// Continued lines in a properties file leave a whole block on one line.
	block, rest := pem.Decode(pemMarker.ReplaceAll(text, []byte("\n$1\n")))
	if block == nil {
		return from.fault("%s holds no PEM certificate or key, and is no PKCS12 or JKS store", from.Path).
			WithHint("PEM runs from a -----BEGIN line to an -----END line")
	}
	for ; block != nil; block, rest = pem.Decode(rest) {
		if err := s.addBlock(from, block); err != nil {
			return err
		}
	}
	return nil
}

//nolint:staticcheck // OpenSSL's old encryption is weak, but users' keys have it.
func (s *store) addBlock(from File, block *pem.Block) *problem.Error {
	password := []byte(s.keyPassword.Reveal())
	switch {
	case block.Type == "CERTIFICATE":
		return s.addCertificate(from, block.Bytes)
	case !s.wantKeys || !strings.HasSuffix(block.Type, "PRIVATE KEY"):
	case block.Type == "ENCRYPTED PRIVATE KEY":
		key, err := decryptPKCS8(block.Bytes, password)
		if err != nil && len(password) > 0 && !strings.Contains(err.Error(), "incorrect password") { // pkcs8 offers only this text
			return from.fault("cannot decrypt the key in %s: %w", from.Path, err).
				WithHint("convert it with openssl pkcs8 -topk8 -v2 aes-256-cbc")
		}
		if err != nil || !s.addKey(key) {
			return s.lockedKey(from)
		}
	case x509.IsEncryptedPEMBlock(block):
		if der, err := x509.DecryptPEMBlock(block, password); err != nil || !s.addKey(parseKey(der)) {
			return s.lockedKey(from)
		}
	case !s.addKey(parseKey(block.Bytes)):
		return unusableKey(from)
	}
	return nil
}

// parseKey returns nil if der is in none of the three usual forms.
func parseKey(der []byte) crypto.PrivateKey {
	if key, err := x509.ParsePKCS8PrivateKey(der); err == nil {
		return key
	}
	if key, err := x509.ParsePKCS1PrivateKey(der); err == nil {
		return key
	}
	if key, err := x509.ParseECPrivateKey(der); err == nil {
		return key
	}
	return nil
}
