package kafkatest

import (
	"crypto"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"math/big"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync"
	"testing"
	"time"
)

// The audience and the issuer of every token.
const (
	TokenAudience = "kafka"
	TokenIssuer   = "kafkatest"
)

// A TokenServer grants signed tokens for OAuth client credentials.
type TokenServer struct {
	// TokenURL is for clients, and KeysURL is the JWKS for brokers.
	TokenURL, KeysURL string

	secret    string
	lifetimes map[string]time.Duration
	key       *rsa.PrivateKey

	mu     sync.Mutex
	issued map[string][]string
}

var base64URL = base64.RawURLEncoding.EncodeToString

// NewTokenServer serves for one test. Its clients share a secret, and lifetimes
// says by client ID how long their tokens last. A token's subject is that ID.
func NewTokenServer(t testing.TB, secret string, lifetimes map[string]time.Duration) *TokenServer {
	s := &TokenServer{secret: secret, lifetimes: lifetimes, key: newKey(t), issued: map[string][]string{}}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /token", s.grant)
	routes.HandleFunc("GET /keys", s.publishKey)
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	s.TokenURL, s.KeysURL = server.URL+"/token", server.URL+"/keys"
	return s
}

// Issued returns the tokens that a client has been granted.
func (s *TokenServer) Issued(client string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.issued[client])
}

func (s *TokenServer) publishKey(w http.ResponseWriter, _ *http.Request) {
	fmt.Fprintf(w, `{"keys":[{"kty":"RSA","kid":"only","alg":"RS256","use":"sig","n":%q,"e":%q}]}`,
		base64URL(s.key.N.Bytes()), base64URL(big.NewInt(int64(s.key.E)).Bytes()))
}

func (s *TokenServer) grant(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	client, secret, _ := r.BasicAuth()
	lifetime, known := s.lifetimes[client]
	// RFC 6749 has the secret URL-encoded, which Kafka's client does only on request.
	if !known || secret != s.secret && secret != url.QueryEscape(s.secret) || r.PostFormValue("grant_type") != "client_credentials" {
		w.WriteHeader(http.StatusUnauthorized)
		fmt.Fprint(w, `{"error":"invalid_client"}`)
		return
	}
	now := time.Now()
	claims := fmt.Appendf(nil, `{"sub":%q,"aud":%q,"iss":%q,"scope":"produce","iat":%d,"exp":%d}`,
		client, TokenAudience, TokenIssuer, now.Unix(), now.Add(lifetime).Unix())
	token := base64URL([]byte(`{"alg":"RS256","kid":"only"}`)) + "." + base64URL(claims)
	digest := sha256.Sum256([]byte(token))
	signature, err := rsa.SignPKCS1v15(nil, s.key, crypto.SHA256, digest[:])
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	token += "." + base64URL(signature)
	s.mu.Lock()
	s.issued[client] = append(s.issued[client], token)
	s.mu.Unlock()
	fmt.Fprintf(w, `{"access_token":%q,"token_type":"Bearer","expires_in":%.0f}`, token, lifetime.Seconds())
}
