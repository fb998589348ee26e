package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"kfeed/internal/problem"
)

// explain says why a request to a broker got no answer.
func explain(broker string, err error) *problem.Error {
	if code, ok := errors.AsType[*kerr.Error](err); ok {
		return CodeProblem(broker, code.Code, "")
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return problem.Retriable("cannot look up %s: %s", lookup.Name, lookup.Err)
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled), errors.Is(err, os.ErrDeadlineExceeded):
		return problem.Retriable("no answer from %s", broker)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return problem.Retriable("%s closed the connection", broker)
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		err = errno
	} else if kgo.IsRetryableBrokerErr(err) {
		// kgo drops a connection when any request on it fails, and its words for
		// the others promise a retry that may never come.
		return problem.Retriable("no answer from %s before the connection ended", broker)
	}
	return problem.Retriable("%s: %w", broker, err)
}

// addressIn returns the address that err names, or else fallback.
func addressIn(err error, fallback string) string {
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Addr != nil {
		return op.Addr.String()
	}
	return fallback
}

// isDialFailure reports whether nothing listens where err tried to connect.
func isDialFailure(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && op.Op == "dial" && !op.Timeout()
}

// CodeProblem explains one of Kafka's error codes.
func CodeProblem(what string, code int16, message string) *problem.Error {
	kind := problem.Refused
	switch err := kerr.TypedErrorForCode(code); {
	case err.Retriable, err == kerr.RebootstrapRequired:
		return problem.Retriable("%s: %s", what, DescribeCode(code, message))
	case err == kerr.TopicAuthorizationFailed, err == kerr.ClusterAuthorizationFailed, err == kerr.GroupAuthorizationFailed,
		err == kerr.TransactionalIDAuthorizationFailed, err == kerr.SaslAuthenticationFailed, err == kerr.UnsupportedSaslMechanism:
		kind = problem.Denied
	}
	return problem.New(kind, "%s: %s", what, DescribeCode(code, message))
}

// DescribeCode names an error code, with the broker's message or else the
// protocol's own description.
func DescribeCode(code int16, message string) string {
	known := kerr.TypedErrorForCode(code)
	if known.Code != code {
		return fmt.Sprintf("error code %d %s", code, message)
	}
	if message == "" {
		message = known.Description
	}
	return fmt.Sprintf("%s (%s)", known.Message, message)
}

// Text reads one of the protocol's nullable strings.
func Text(s *string) string {
	if s == nil {
		return ""
	}
	return *s
}

// Millis reads one of the protocol's durations.
func Millis(ms int32) time.Duration { return time.Duration(ms) * time.Millisecond }
