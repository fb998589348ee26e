package protobuf

import (
	"embed"
	"errors"
	"fmt"
	"strings"

	"github.com/bufbuild/protocompile"
	"github.com/bufbuild/protocompile/parser"
	"github.com/bufbuild/protocompile/reporter"
	"google.golang.org/protobuf/reflect/protoregistry"

	// Each of these registers its file of google/type, which builtIn offers.
	_ "google.golang.org/genproto/googleapis/type/calendarperiod"
	_ "google.golang.org/genproto/googleapis/type/color"
	_ "google.golang.org/genproto/googleapis/type/date"
	_ "google.golang.org/genproto/googleapis/type/datetime"
	_ "google.golang.org/genproto/googleapis/type/dayofweek"
	_ "google.golang.org/genproto/googleapis/type/decimal"
	_ "google.golang.org/genproto/googleapis/type/expr"
	_ "google.golang.org/genproto/googleapis/type/fraction"
	_ "google.golang.org/genproto/googleapis/type/interval"
	_ "google.golang.org/genproto/googleapis/type/latlng"
	_ "google.golang.org/genproto/googleapis/type/localized_text"
	_ "google.golang.org/genproto/googleapis/type/money"
	_ "google.golang.org/genproto/googleapis/type/month"
	_ "google.golang.org/genproto/googleapis/type/phone_number"
	_ "google.golang.org/genproto/googleapis/type/postaladdress"
	_ "google.golang.org/genproto/googleapis/type/quaternion"
	_ "google.golang.org/genproto/googleapis/type/timeofday"

	"kfeed/internal/serde/schema"
)

const wellKnownFolder = "google/protobuf/"

//go:embed confluent
var confluent embed.FS

// builtIn has the files that a registry lets a schema import without a reference.
var builtIn = protocompile.WithStandardImports(protocompile.ResolverFunc(func(path string) (protocompile.SearchResult, error) {
	if text, err := confluent.ReadFile(path); err == nil {
		return protocompile.SearchResult{Source: strings.NewReader(string(text))}, nil
	}
	if file, err := protoregistry.GlobalFiles.FindFileByPath(path); err == nil && strings.HasPrefix(path, "google/type/") {
		return protocompile.SearchResult{Desc: file}, nil
	}
	return protocompile.SearchResult{}, fmt.Errorf("%q is not among the schema's references", path)
}))

// resolver finds imports among a source's references, and never on disk.
func resolver(source schema.Source) protocompile.Resolver {
	texts := map[string]string{}
	for _, reference := range source.References {
		texts[reference.Name] = reference.Text
	}
	texts[source.Name] = source.Text
	return protocompile.ResolverFunc(func(path string) (protocompile.SearchResult, error) {
		own, err := builtIn.FindFileByPath(path)
		// The JSON forms of the well-known types rest on their real fields.
		if text, ok := texts[path]; ok && (err != nil || !strings.HasPrefix(path, wellKnownFolder)) {
			return parse(path, text), nil
		}
		return own, err
	})
}

// parse lets a message set map_entry itself. protoc does not, but that is how
// Confluent's Java serializer registers a map.
func parse(path, text string) protocompile.SearchResult {
	handler := reporter.NewHandler(reporter.NewReporter(func(err reporter.ErrorWithPos) error {
		if strings.Contains(err.Error(), "map_entry option should not be set explicitly") { // protocompile offers only this text
			return nil
		}
		return err
	}, nil))
	if file, err := parser.Parse(path, strings.NewReader(text), handler); err == nil {
		// ErrInvalidSource means that every error was let pass.
		if result, err := parser.ResultFromAST(file, true, handler); err == nil || errors.Is(err, reporter.ErrInvalidSource) {
			return protocompile.SearchResult{ParseResult: result}
		}
	}
	// The compiler finds the mistake again: one returned from here would lose its place.
	return protocompile.SearchResult{Source: strings.NewReader(text)}
}
