package config

import (
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"kfeed/internal/problem"
)

const defaultPort = "9092"

type brokerList struct{ to *[]string }

func (b brokerList) String() string  { return strings.Join(*b.to, ",") }
func (b brokerList) plain() any      { return *b.to }
func (b brokerList) accepts() string { return "host:port, or several with commas between" }

func (b brokerList) set(text string) *problem.Error {
	if strings.Contains(text, "@") {
		// Not quoted: it may hold a password.
		return usage("a broker's address cannot hold a user name").WithHint("give %s", b.accepts())
	}
	var brokers []string
	for typed := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) }) {
		address, p := b.parseAddress(typed)
		if p != nil {
			return p
		}
		if !slices.Contains(brokers, address) {
			brokers = append(brokers, address)
		}
	}
	if len(brokers) == 0 {
		return invalid(b, text, "names no broker")
	}
	*b.to = brokers
	return nil
}

func (b brokerList) parseAddress(typed string) (string, *problem.Error) {
	address := typed
	// Addresses are often copied from a broker's listeners, or from a URL.
	if scheme, rest, ok := strings.Cut(typed, "://"); ok {
		if !slices.Contains([]string{"plaintext", "kafka", "tcp"}, strings.ToLower(scheme)) {
			return "", usage("%q asks for %s, which is not supported", typed, scheme).
				WithHint("give the host:port of a PLAINTEXT listener")
		}
		address = strings.TrimSuffix(rest, "/")
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host, port = strings.TrimSuffix(strings.TrimPrefix(address, "["), "]"), defaultPort
	}
	if !isHost(host) {
		return "", invalid(b, typed, "is not a broker's address")
	}
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil || number == 0 {
		return "", usage("%q has no valid port", typed).WithHint("give a port from 1 to 65535, or none for %s", defaultPort)
	}
	return net.JoinHostPort(host, strconv.FormatUint(number, 10)), nil
}

// isHost refuses a bare number, which is a port without its host.
func isHost(host string) bool {
	if _, err := netip.ParseAddr(host); err == nil {
		return true
	}
	foreign := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(".-_", r)
	}
	return strings.ContainsFunc(host, unicode.IsLetter) && !strings.ContainsFunc(host, foreign) && host[0] != '-'
}
