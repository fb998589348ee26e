package protobuf

import (
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"

	"kfeed/internal/problem"
	"kfeed/internal/serde/schema"
)

type encoder struct{ *codec }

func (e *encoder) Append(dst, text []byte, _ schema.Strings) ([]byte, *problem.Error) {
	message := dynamicpb.NewMessage(e.message)
	if err := (protojson.UnmarshalOptions{Resolver: e.types}).Unmarshal(text, message); err != nil {
		return dst, problem.New(problem.Input, "%w", err)
	}
	out, err := proto.MarshalOptions{Deterministic: true}.MarshalAppend(dst, message)
	if err != nil {
		return dst, problem.From(err)
	}
	return out, nil
}
