package reshape

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// hiveNull is what Hive and Spark name the folder of a null.
const hiveNull = "__HIVE_DEFAULT_PARTITION__"

// PathFields returns the name=value folders of a path with slashes, outermost first.
// Of two with one name, the inner wins.
func PathFields(folders string) (fields []Field, _ error) {
	for folder := range strings.SplitSeq(folders, "/") {
		name, value, isField := strings.Cut(folder, "=")
		if !isField || name == "" {
			continue
		}
		name = unescape(name)
		member, err := jsontext.AppendQuote(nil, name)
		if member = append(member, ':'); value == hiveNull {
			member = append(member, "null"...)
		} else if err == nil {
			member, err = jsontext.AppendQuote(member, unescape(value))
		}
		if err != nil {
			return nil, fmt.Errorf("the folder %q is not UTF-8", folder)
		}
		fields = append(slices.DeleteFunc(fields, func(f Field) bool { return f.name == name }), Field{name, member})
	}
	return fields, nil
}

// unescape decodes each %XX. As in Hive, and unlike in a URL, any other % is text.
func unescape(text string) string {
	var plain []byte
	for i := 0; i < len(text); i++ {
		if text[i] == '%' && i+2 < len(text) {
			if decoded, err := hex.DecodeString(text[i+1 : i+3]); err == nil {
				plain, i = append(plain, decoded...), i+2
				continue
			}
		}
		plain = append(plain, text[i])
	}
	return string(plain)
}
