package jsonscan

import "bytes"

// CutSign takes a leading + or - off the text of a number. The sign is 0 if there is none.
func CutSign(text []byte) (sign byte, rest []byte) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		return text[0], text[1:]
	}
	return 0, text
}

// CutDigits takes the leading decimal digits off text.
func CutDigits(text []byte) (digits, rest []byte) {
	n := 0
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return text[:n], text[n:]
}

// AppendNumber respells a number such as +01.50 as JSON needs it, and never rounds it.
func AppendNumber(dst, text []byte, fractional bool) (_ []byte, ok bool) {
	sign, text := CutSign(text)
	if sign == '-' {
		dst = append(dst, sign)
	}
	whole, text := CutDigits(text)
	if significant := bytes.TrimLeft(whole, "0"); len(significant) > 0 {
		dst = append(dst, significant...)
	} else {
		dst = append(dst, '0')
	}
	var fraction []byte
	if fractional && len(text) > 0 && text[0] == '.' {
		if fraction, text = CutDigits(text[1:]); len(fraction) > 0 {
			dst = append(append(dst, '.'), fraction...)
		}
	}
	if fractional && len(text) > 0 && (text[0] == 'e' || text[0] == 'E') {
		_, exponent := CutSign(text[1:])
		if digits, rest := CutDigits(exponent); len(digits) > 0 && len(rest) == 0 {
			dst, text = append(dst, text...), nil
		}
	}
	return dst, len(whole)+len(fraction) > 0 && len(text) == 0
}
