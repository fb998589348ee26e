package cluster

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kfeed/internal/problem"
)

// logIn is the SASL stage of a check.
func (k *check) logIn(ctx context.Context) (string, *problem.Error) {
	if k.mechanism == nil {
		return "", k.findSASL(ctx)
	}
	var offer kmsg.SASLHandshakeResponse
	if err := k.exchange(ctx, k.conn, &kmsg.SASLHandshakeRequest{Version: 1, Mechanism: k.mechanism.Name()}, &offer); err != nil {
		return "", k.explain(err)
	}
	if offer.ErrorCode == kerr.UnsupportedSaslMechanism.Code {
		return "", problem.New(problem.Denied, "%s does not offer SASL %s, only %s", k.broker, k.mechanism.Name(), strings.Join(offer.SupportedMechanisms, ", ")).
			WithHint("name one of those with --sasl or sasl.mechanism")
	}
	if err := kerr.ErrorForCode(offer.ErrorCode); err != nil {
		return "", k.explain(err)
	}
	if err := k.authenticate(ctx); err != nil {
		return "", err
	}
	proof, _ := k.options.Security.SASL.Describe()
	return k.mechanism.Name() + " accepted " + proof, nil
}

func (k *check) authenticate(ctx context.Context) *problem.Error {
	session, message, err := k.mechanism.Authenticate(ctx, k.address)
	if err != nil {
		if p, ok := errors.AsType[*problem.Error](err); ok {
			return p
		}
		return problem.New(problem.Usage, "cannot start SASL %s: %w", k.mechanism.Name(), err)
	}
	for done := false; !done || len(message) > 0; {
		var answer kmsg.SASLAuthenticateResponse
		switch err := k.exchange(ctx, k.conn, &kmsg.SASLAuthenticateRequest{SASLAuthBytes: message}, &answer); {
		case wasClosed(err):
			return k.explainClosedLogin(ctx, err)
		case err != nil:
			return k.explain(err)
		case answer.ErrorCode == kerr.SaslAuthenticationFailed.Code:
			return k.loginRefused(k.broker, cmp.Or(Text(answer.ErrorMessage), kerr.SaslAuthenticationFailed.Message))
		case answer.ErrorCode != 0:
			return k.explain(kerr.ErrorForCode(answer.ErrorCode))
		case done:
			return nil
		}
		if done, message, err = session.Challenge(answer.SASLAuthBytes); err != nil {
			return k.loginRefused(k.broker, err.Error())
		}
	}
	return nil
}

// explainClosedLogin tells a broker that refuses by hanging up from one that is
// going down: the first still answers.
func (k *check) explainClosedLogin(ctx context.Context, closed error) *problem.Error {
	switch {
	case k.askOnce(ctx, k.connect, k.address, noTopics(), &kmsg.MetadataResponse{}) == nil:
		return saslNotExpected(k.broker)
	case k.askOnce(ctx, k.connect, k.address, &kmsg.ApiVersionsRequest{}, &kmsg.ApiVersionsResponse{}) == nil:
		return k.loginRefused(k.broker, "it closed the connection")
	}
	return k.explain(closed)
}

// findSASL fails if the broker wants a login. Asked for a mechanism that does
// not exist, it lists those that it has.
func (k *check) findSASL(ctx context.Context) *problem.Error {
	err := k.exchange(ctx, k.conn, noTopics(), &kmsg.MetadataResponse{})
	if err == nil {
		return nil
	}
	var offer kmsg.SASLHandshakeResponse
	if k.askOnce(ctx, k.connect, k.address, &kmsg.SASLHandshakeRequest{Version: 1, Mechanism: "NONE"}, &offer) != nil ||
		offer.ErrorCode != kerr.UnsupportedSaslMechanism.Code || len(offer.SupportedMechanisms) == 0 {
		return k.explain(err)
	}
	hint := "add --sasl MECHANISM and --username, or give your client.properties with -F"
	if k.tls == nil {
		hint += "; this port has no TLS, so --sasl also needs --tls=false"
	}
	return problem.New(problem.Denied, "%s requires SASL, and offers %s", k.broker, strings.Join(offer.SupportedMechanisms, ", ")).WithHint("%s", hint)
}
