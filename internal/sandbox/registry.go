package sandbox

import (
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/sr/srfake"

	"kfeed/internal/problem"
)

// A Registry is a running, empty schema registry. It is srfake, which keeps
// schemas in memory, does not parse them, and calls them all compatible.
type Registry struct {
	URL    string
	server *http.Server
}

// StartRegistry listens on a port of loopback, or on a free one for 0.
func StartRegistry(port uint16) (*Registry, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(int(port))))
	if err != nil {
		p := problem.New(problem.Usage, "cannot start the sandbox's registry: %w", err)
		if port != 0 {
			p = p.WithHint("choose another --registry-port, or leave it out to take a free one")
		}
		return nil, p
	}
	server := &http.Server{Handler: srfake.NewRegistry().Handler(), ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }() // it returns when closed
	return &Registry{"http://" + listener.Addr().String(), server}, nil
}

// Close stops the registry.
func (r *Registry) Close() { _ = r.server.Close() }
