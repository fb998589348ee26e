package jsonscan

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
