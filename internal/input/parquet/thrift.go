package parquet

import (
	"bytes"
	"errors"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
)

const (
	maxThriftDepth = 32
	// maxListedStructs bounds the columns and column chunks of a footer, each of
	// which may take one byte in the file and a hundred in memory.
	maxListedStructs = 4 << 20
)

var compact thrift.CompactProtocol

// readThrift decodes a struct of at most limit bytes. The library allocates and recurses
// as the data says, so it gets only what has been walked through to its end.
func readThrift(from io.Reader, limit int64, into any) error {
	var walked bytes.Buffer
	w := walker{in: compact.NewReader(io.TeeReader(io.LimitReader(from, limit), &walked))}
	if err := w.value(thrift.STRUCT, 0); err != nil {
		return err
	}
	return thrift.NewDecoder(compact.NewReaderFromBytes(walked.Bytes())).Decode(into)
}

type walker struct {
	in      thrift.Reader
	structs int
}

func (w *walker) value(kind thrift.Type, depth int) (err error) {
	if depth > maxThriftDepth {
		return errors.New("it is nested too deeply")
	}
	switch kind {
	case thrift.TRUE, thrift.FALSE, thrift.I8:
		_, err = w.in.ReadInt8()
	case thrift.I16, thrift.I32, thrift.I64:
		_, err = w.in.ReadInt64()
	case thrift.DOUBLE:
		_, err = w.in.ReadFloat64()
	case thrift.BINARY:
		var size int
		if size, err = w.in.ReadLength(); err == nil {
			_, err = io.CopyN(io.Discard, w.in.Reader(), int64(size))
		}
	case thrift.LIST:
		err = w.list(depth + 1)
	case thrift.STRUCT:
		err = w.fields(depth + 1)
	default:
		err = errors.New("it has a field of an unknown type")
	}
	return err
}

func (w *walker) list(depth int) error {
	list, err := w.in.ReadList()
	if list.Type == thrift.STRUCT {
		if w.structs += int(list.Size); w.structs > maxListedStructs {
			return errors.New("it lists too many parts")
		}
	}
	for i := int32(0); err == nil && i < list.Size; i++ {
		err = w.value(list.Type, depth)
	}
	return err
}

func (w *walker) fields(depth int) error {
	for {
		field, err := w.in.ReadField()
		if err != nil || field.Type == thrift.STOP {
			return err
		}
		if field.Type == thrift.TRUE || field.Type == thrift.FALSE { // the type is the value
			continue
		}
		if err := w.value(field.Type, depth); err != nil {
			return err
		}
	}
}
