package protobuf

import (
	"embed"
	"errors"
	"fmt"
	"strings"

	"github.com/bufbuild/protocompile"
	"github.com/bufbuild/protocompile/parser"
	"github.com/bufbuild/protocompile/reporter"
	"google.golang.org/genproto/googleapis/type/calendarperiod"
	"google.golang.org/genproto/googleapis/type/color"
	"google.golang.org/genproto/googleapis/type/date"
	"google.golang.org/genproto/googleapis/type/datetime"
	"google.golang.org/genproto/googleapis/type/dayofweek"
	"google.golang.org/genproto/googleapis/type/decimal"
	"google.golang.org/genproto/googleapis/type/expr"
	"google.golang.org/genproto/googleapis/type/fraction"
	"google.golang.org/genproto/googleapis/type/interval"
	"google.golang.org/genproto/googleapis/type/latlng"
	"google.golang.org/genproto/googleapis/type/localized_text"
	"google.golang.org/genproto/googleapis/type/money"
	"google.golang.org/genproto/googleapis/type/month"
	"google.golang.org/genproto/googleapis/type/phone_number"
	"google.golang.org/genproto/googleapis/type/postaladdress"
	"google.golang.org/genproto/googleapis/type/quaternion"
	"google.golang.org/genproto/googleapis/type/timeofday"
	"google.golang.org/protobuf/reflect/protoreflect"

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
	for _, file := range googleTypes() {
		if file.Path() == path {
			return protocompile.SearchResult{Desc: file}, nil
		}
	}
	return protocompile.SearchResult{}, fmt.Errorf("%q is not among the schema's references", path)
}))

func googleTypes() []protoreflect.FileDescriptor {
	return []protoreflect.FileDescriptor{
		calendarperiod.File_google_type_calendar_period_proto,
		color.File_google_type_color_proto,
		date.File_google_type_date_proto,
		datetime.File_google_type_datetime_proto,
		dayofweek.File_google_type_dayofweek_proto,
		decimal.File_google_type_decimal_proto,
		expr.File_google_type_expr_proto,
		fraction.File_google_type_fraction_proto,
		interval.File_google_type_interval_proto,
		latlng.File_google_type_latlng_proto,
		localized_text.File_google_type_localized_text_proto,
		money.File_google_type_money_proto,
		month.File_google_type_month_proto,
		phone_number.File_google_type_phone_number_proto,
		postaladdress.File_google_type_postal_address_proto,
		quaternion.File_google_type_quaternion_proto,
		timeofday.File_google_type_timeofday_proto,
	}
}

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
