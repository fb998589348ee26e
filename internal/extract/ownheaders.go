package extract

import (
	"slices"

	"kfeed/internal/problem"
	"kfeed/internal/record"
)

// useOwnHeaders acts on the headers that r was read with, which are in e.headers.
func (e *Extractor) useOwnHeaders(r *record.Record) (err *problem.Error) {
	if name := e.options.TopicHeader; name != "" {
		if r.Topic, err = e.topicOfHeader(name); err != nil {
			return err
		}
	}
	if dropped := e.options.DropHeaders; len(dropped) > 0 {
		e.headers = slices.DeleteFunc(e.headers, func(h record.Header) bool { return slices.Contains(dropped, string(h.Key)) })
	}
	return nil
}

// topicOfHeader takes the last of repeated headers, as Java's lastHeader does.
func (e *Extractor) topicOfHeader(name string) (string, *problem.Error) {
	for _, header := range slices.Backward(e.headers) {
		if string(header.Key) != name {
			continue
		}
		if len(header.Value) == 0 {
			return "", bad("the header %q is empty, so it names no topic", name).WithHint("send such records to a named topic%s", e.options.orPassOver("records"))
		}
		return e.internTopic(header.Value), nil
	}
	return "", bad("the record has no header %q to name its topic", name).WithHint("check the header's name%s", e.options.orPassOver("records"))
}
