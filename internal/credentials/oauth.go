package credentials

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/oauth"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"kfeed/internal/problem"
)

func (o OAuth) load(timeout time.Duration) (sasl.Mechanism, *problem.Error) {
	next := o.rereadToken
	if o.TokenFile.Path != "" {
		if _, err := o.readToken(); err != nil {
			return nil, err
		}
	} else {
		server, err := o.newTokenServer(timeout)
		if err != nil {
			return nil, err
		}
		next = server.token
	}
	return oauth.Oauth(func(ctx context.Context) (oauth.Auth, error) {
		token, err := next(ctx)
		if err != nil {
			return oauth.Auth{}, err
		}
		return oauth.Auth{Token: token, Extensions: o.Extensions}, nil
	}), nil
}

func (o OAuth) readToken() (string, *problem.Error) {
	data, err := o.TokenFile.read()
	if err != nil {
		return "", err
	}
	token := strings.TrimSpace(strings.TrimPrefix(string(data), "\ufeff"))
	if token == "" || strings.ContainsFunc(token, unicode.IsSpace) {
		return "", o.TokenFile.fault("%s does not hold one token", o.TokenFile.Path).WithHint("the file must hold the access token and nothing else")
	}
	return token, nil
}

// rereadToken may catch the file while its owner replaces it.
func (o OAuth) rereadToken(context.Context) (string, *problem.Error) {
	token, err := o.readToken()
	if err != nil {
		return "", problem.Retriable("%w", err).WithHint("check whatever renews the token")
	}
	return token, nil
}

// A tokenServer trades the client's credentials for tokens.
type tokenServer struct {
	// name is the URL without the parts that may be secret.
	name    string
	request clientcredentials.Config
	client  *http.Client

	mu      sync.Mutex
	current *oauth2.Token
	renewAt time.Time
}

func (o OAuth) newTokenServer(timeout time.Duration) (*tokenServer, *problem.Error) {
	address, err := url.Parse(o.TokenURL)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, problem.New(problem.Usage, "SASL OAUTHBEARER needs the URL of a token server or of a token file").
			WithHint("set sasl.oauthbearer.token.endpoint.url to an https: or file: URL")
	}
	config, failure := o.TLS.Config()
	if failure != nil {
		return nil, failure
	}
	return &tokenServer{
		name:    "the token server " + address.Scheme + "://" + address.Host + address.EscapedPath(),
		request: clientcredentials.Config{ClientID: o.ClientID, ClientSecret: o.ClientSecret.Reveal(), TokenURL: o.TokenURL, Scopes: strings.Fields(o.Scope)},
		client: &http.Client{
			Timeout:   timeout,
			Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: config, DisableKeepAlives: true},
			// A redirect would carry the secret to a place that the user did not name.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

// token renews at half of a token's life. A broker ends a session when its token
// expires, so logging in again with the same one would gain nothing.
func (s *tokenServer) token(ctx context.Context) (string, *problem.Error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Now().Before(s.renewAt) {
		return s.current.AccessToken, nil
	}
	fresh, err := s.request.Token(context.WithValue(ctx, oauth2.HTTPClient, s.client))
	switch now := time.Now(); {
	case err == nil:
		s.current, s.renewAt = fresh, now.Add(fresh.Expiry.Sub(now)/2)
	case s.current == nil || now.After(s.current.Expiry):
		return "", s.explain(err)
	}
	return s.current.AccessToken, nil
}

// explain never quotes a response's body, which may echo the request.
func (s *tokenServer) explain(err error) *problem.Error {
	const checkURL = "check sasl.oauthbearer.token.endpoint.url"
	// What would be a wrong URL at first is a passing fault once the URL has worked.
	wrongURL := func(format string, args ...any) *problem.Error { return problem.New(problem.Denied, format, args...) }
	if s.current != nil {
		wrongURL = problem.Retriable
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return wrongURL("cannot trust %s: %w", s.name, untrusted.Err).WithHint("give its authority in https.ca.location")
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return problem.Retriable("cannot reach %s: %w", s.name, failed.Err).WithHint(checkURL)
	}
	refusal, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok {
		return wrongURL("%s answered without a token", s.name).WithHint(checkURL)
	}
	switch status := refusal.Response.StatusCode; {
	case status == http.StatusBadRequest, status == http.StatusUnauthorized, status == http.StatusForbidden:
		reason := http.StatusText(status)
		if code := refusal.ErrorCode; code != "" && !strings.Contains(code, s.request.ClientSecret) {
			reason = code
		}
		return problem.New(problem.Denied, "%s refused client %q: %.100s", s.name, s.request.ClientID, reason).
			WithHint("check the client's ID, secret and scope")
	case status >= http.StatusInternalServerError, status == http.StatusTooManyRequests, status == http.StatusRequestTimeout:
		return problem.Retriable("%s answered HTTP %d", s.name, status).WithHint("try again when it has recovered")
	default:
		return wrongURL("%s answered HTTP %d", s.name, status).WithHint(checkURL)
	}
}
