package extract

import (
	"cmp"

	"kfeed/internal/problem"
	"kfeed/internal/record"
)

var errHeaderShape = bad("they are not a list of names and values").
	WithHint(`write them as [{"key":"name","value":"text"}] or {"name":"text"}`)

// takeHeaders appends an envelope's headers to e.headers. They are an object, a
// list of objects, or kcat's flat list of names and values.
func (e *Extractor) takeHeaders(headers []byte, d dialect) (err *problem.Error) {
	if e.headerReplaced = false; isNull(headers) {
		return nil
	}
	var pendingName []byte
	isList := e.wrapper.Each(headers, func(name, value []byte) {
		switch {
		case err != nil:
		case name != nil:
			err = e.addHeader(e.chunk.Keep(name), false, encoded{json: value})
		case pendingName != nil:
			err, pendingName = e.addHeader(pendingName, false, encoded{json: value}), nil
		case isString(value):
			pendingName, err = e.text(value)
		default:
			err = e.addHeaderObject(value, d)
		}
	})
	if !isList || pendingName != nil {
		return cmp.Or(err, errHeaderShape)
	}
	return err
}

func (e *Extractor) addHeaderObject(object []byte, d dialect) *problem.Error {
	var key, value encoded
	wellFormed := true
	set := func(part *encoded, json []byte, base64 bool) {
		wellFormed = wellFormed && part.json == nil
		*part = encoded{json, base64}
	}
	e.wrapper.Each(object, func(name, json []byte) {
		switch string(name) {
		case "key", "key_base64":
			set(&key, json, string(name) != "key")
		case "value", "value_base64":
			set(&value, json, string(name) != "value")
		case "Key": // kaf --output json has these two in base64
			set(&key, json, d == kaf)
		case "Value":
			set(&value, json, d == kaf)
		default:
			wellFormed = false
		}
	})
	if !wellFormed || !isString(key.json) {
		return errHeaderShape
	}
	name, err := e.decode(key)
	if err != nil {
		return err
	}
	return e.addHeader(name, key.base64, value)
}

func (e *Extractor) addHeader(name []byte, nameWasBase64 bool, value encoded) *problem.Error {
	decoded, err := e.decode(value)
	e.headerReplaced = e.headerReplaced || !nameWasBase64 && hasReplacement(name) || !value.base64 && hasReplacement(decoded)
	e.headers = append(e.headers, record.Header{Key: name, Value: decoded})
	return err
}
