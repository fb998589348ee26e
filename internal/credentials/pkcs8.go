package credentials

import (
	"bytes"
	"crypto"
	"crypto/cipher"
	"crypto/des"
	"crypto/sha1"
	"crypto/x509"
	"encoding/asn1"
	"encoding/binary"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"unicode/utf16"

	"github.com/youmark/pkcs8"
)

// maxIterations is Java's own limit.
const maxIterations = 5_000_000

var oidSHA1TripleDES = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 12, 1, 3}

// decryptPKCS8 adds PBE-SHA1-3DES to the library's PBES2, which Kafka's client
// cannot read on Java 17. A wrong password gives an error or a nil key.
func decryptPKCS8(der, password []byte) (crypto.PrivateKey, error) {
	var info struct {
		Algorithm struct {
			ID     asn1.ObjectIdentifier
			Params struct {
				Salt       []byte
				Iterations int
			}
		}
		Data []byte
	}
	if _, err := asn1.Unmarshal(der, &info); err != nil || !info.Algorithm.ID.Equal(oidSHA1TripleDES) {
		return decryptPBES2(der, password)
	}
	salt, iterations := info.Algorithm.Params.Salt, info.Algorithm.Params.Iterations
	if len(salt) == 0 || iterations > maxIterations || len(info.Data)%des.BlockSize != 0 {
		return nil, fmt.Errorf("it is damaged, or takes more than %d iterations", maxIterations)
	}
	const forKey, forIV = 1, 2
	block, err := des.NewTripleDESCipher(derivePKCS12(forKey, salt, password, iterations, 3*des.BlockSize))
	if err != nil {
		return nil, err
	}
	cipher.NewCBCDecrypter(block, derivePKCS12(forIV, salt, password, iterations, des.BlockSize)).CryptBlocks(info.Data, info.Data)
	key, _ := x509.ParsePKCS8PrivateKey(info.Data) // it ignores the padding after the key
	return key, nil
}

// decryptPBES2 survives the library's panic on data that is not whole blocks.
func decryptPBES2(der, password []byte) (key crypto.PrivateKey, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("it is damaged")
		}
	}()
	key, _, err = pkcs8.ParsePrivateKey(der, password)
	return key, err
}

// derivePKCS12 is the key derivation of RFC 7292, appendix B.2, with SHA-1.
func derivePKCS12(purpose byte, salt, password []byte, iterations, size int) (derived []byte) {
	const width = sha1.BlockSize
	fill := func(b []byte) []byte { return bytes.Repeat(b, width+1)[:(len(b)+width-1)/width*width] }
	var wide []byte
	for _, unit := range utf16.Encode([]rune(string(password) + "\x00")) {
		wide = binary.BigEndian.AppendUint16(wide, unit)
	}
	input := slices.Concat(fill(salt), fill(wide))
	for len(derived) < size {
		sum := sha1.Sum(slices.Concat(fill([]byte{purpose}), input))
		for range iterations - 1 {
			sum = sha1.Sum(sum[:])
		}
		derived = append(derived, sum[:]...)
		step := new(big.Int).SetBytes(fill(sum[:]))
		step.Add(step, big.NewInt(1))
		for chunk := range slices.Chunk(input, width) {
			next := new(big.Int).SetBytes(chunk)
			copy(chunk, next.Add(next, step).FillBytes(make([]byte, width+1))[1:])
		}
	}
	return derived[:size]
}
