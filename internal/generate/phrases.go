package generate

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	// Only the word lists: gofakeit's functions read the clock, and slow every start-up.
	"github.com/brianvoe/gofakeit/v7/data"

	"kfeed/internal/serde/schema"
)

// A phrase appends ASCII text that needs no escapes in JSON.
type phrase func(dst []byte, r *random) []byte

func oneOf(list ...string) phrase {
	list = slices.DeleteFunc(slices.Clone(list), func(text string) bool {
		return strings.ContainsFunc(text, func(c rune) bool { return c < ' ' || c > '~' || c == '"' || c == '\\' })
	})
	return func(dst []byte, r *random) []byte { return append(dst, pick(r, list)...) }
}

// lowerWords keeps the entries that are only letters, in lower case.
func lowerWords(list []string) phrase {
	var words []string
	for _, word := range list {
		if word = strings.ToLower(word); strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") == "" {
			words = append(words, word)
		}
	}
	return oneOf(words...)
}

func joined(parts ...phrase) phrase {
	return func(dst []byte, r *random) []byte {
		for _, part := range parts {
			dst = part(dst, r)
		}
		return dst
	}
}

// layout makes a digit of each #, and a hexadecimal one of each %.
func layout(text string) phrase {
	return func(dst []byte, r *random) []byte {
		for _, c := range []byte(text) {
			switch c {
			case '#':
				dst = append(dst, byte('0'+r.below(10)))
			case '%':
				dst = r.appendHex(dst, 1)
			default:
				dst = append(dst, c)
			}
		}
		return dst
	}
}

func number(low, high int) phrase {
	return func(dst []byte, r *random) []byte { return strconv.AppendInt(dst, int64(r.between(low, high)), 10) }
}

func moment(format string, first, last int64) phrase {
	return func(dst []byte, r *random) []byte {
		return time.Unix(first+r.below64(last-first), 0).UTC().AppendFormat(dst, format)
	}
}

const uuidLayout = "%%%%%%%%-%%%%-4%%%-a%%%-%%%%%%%%%%%%"

// phrasesByFormat keeps to the domains and addresses that are reserved for examples,
// so that a consumer under test reaches nobody.
var phrasesByFormat = sync.OnceValue(func() map[string]phrase {
	word, dot := lowerWords(slices.Concat(data.Word["noun_common"], data.Word["noun_concrete"])), layout(".")
	domain := oneOf("example.com", "example.net", "example.org")
	recent := func(format string) phrase { return moment(format, firstTime, lastTime) }
	return spread(map[string]phrase{
		schema.Word + " regex":  word,
		"uuid":                  layout(uuidLayout),
		"email idn-email":       joined(lowerWords(data.Person["first"]), dot, lowerWords(data.Person["last"]), layout("@"), domain),
		"hostname idn-hostname": joined(word, dot, domain),
		"ipv4":                  joined(oneOf("192.0.2.", "198.51.100.", "203.0.113."), number(1, 254)),
		"ipv6":                  layout("2001:db8::1%%%:1%%%"),
		"json-pointer":          joined(layout("/"), word),
		"relative-json-pointer": joined(layout("#/"), word),
		"semver":                joined(number(0, 9), dot, number(0, 20), dot, number(0, 20)),

		"uri uri-reference uri-template iri iri-reference": joined(layout("https://"), domain, layout("/"), word, layout("/"), number(1, 9999)),

		"date-time":          recent(time.RFC3339),
		"date":               recent(time.DateOnly),
		"time":               recent("15:04:05Z07:00"),
		"period":             joined(recent(time.RFC3339), layout("/P"), number(1, 30), layout("D")),
		"duration":           joined(layout("PT"), number(1, 600), layout("M")),
		schema.LocalDateTime: recent("2006-01-02T15:04:05"),
		schema.LocalTime:     recent(time.TimeOnly),
		schema.Seconds:       joined(number(1, 3600), layout("s")),
		schema.Base64:        func(dst []byte, r *random) []byte { return base64.StdEncoding.AppendEncode(dst, r.appendHex(nil, 12)) },
	})
})

var phrasesByName = sync.OnceValue(func() map[string]phrase {
	const year1950, year2005 = -631_152_000, 1_104_537_600
	formats, space := phrasesByFormat(), layout(" ")
	word, first, last := formats[schema.Word], oneOf(data.Person["first"]...), oneOf(data.Person["last"]...)
	return spread(map[string]phrase{
		"id uuid guid":                            formats["uuid"],
		"email emailaddress mail":                 formats["email"],
		"url uri link website":                    formats["uri"],
		"host hostname domain domainname":         formats["hostname"],
		"ip ipaddress ipv":                        formats["ipv4"],
		"version":                                 formats["semver"],
		"at time timestamp ts created updated":    formats["date-time"],
		"date day":                                formats["date"],
		"birthday birthdate dateofbirth dob":      moment(time.DateOnly, year1950, year2005),
		"name customer author owner":              joined(first, space, last),
		"firstname givenname":                     first,
		"lastname surname familyname":             last,
		"user username login":                     joined(lowerWords(data.Person["first"]), number(1, 999)),
		"phone phonenumber mobile telephone":      joined(layout("+1-"), number(201, 989), layout("-555-01##")),
		"address street addressline streetname":   joined(number(1, 9999), space, last, space, oneOf(data.Address["street_name"]...)),
		"city town cityname":                      oneOf(data.Address["city"]...),
		"state region province":                   oneOf(data.Address["state"]...),
		"country countryname":                     oneOf(data.Address["country"]...),
		"countrycode":                             oneOf(data.Address["country_abr"]...),
		"zip zipcode postcode postalcode":         layout("#####"),
		"currency currencycode":                   oneOf(data.Currency["short"]...),
		"language lang locale":                    oneOf(data.Languages["bcp"]...),
		"company companyname organization vendor": joined(last, space, oneOf(data.Company["suffix"]...)),
		"job jobtitle":                            oneOf(data.Job["title"]...),
		"product productname item title":          joined(oneOf(data.Product["adjective"]...), space, oneOf(data.Product["name"]...)),
		"category":                                oneOf(data.Product["category"]...),
		"color colour":                            oneOf(data.Colors["safe"]...),
		"status":                                  oneOf("new", "pending", "active", "done", "cancelled"),
		"sku code number":                         layout("########"),
		"hash token":                              layout(strings.Repeat("%", 32)),
		"price amount total":                      joined(number(1, 499), layout(".##")),
		"filename file":                           joined(word, oneOf(".csv", ".pdf", ".png", ".txt")),

		"description comment note message text body summary": joined(layout("Please "), lowerWords(data.Word["verb_transitive"]), layout(" the "), word, layout(" with the "), word, layout(".")),
	})
})
