package cluster

import (
	"context"
	"crypto/tls"
	"net"
	"strings"
	"time"

	"kfeed/internal/credentials"
)

// route returns where the broker map sends an address.
func (c *Client) route(address string) string {
	host, port, _ := net.SplitHostPort(address)
	for _, key := range []string{address, host} {
		for from, to := range c.options.BrokerMap {
			if !strings.EqualFold(strings.Trim(from, "[]"), strings.Trim(key, "[]")) {
				continue
			}
			if _, _, err := net.SplitHostPort(to); err != nil {
				return net.JoinHostPort(strings.Trim(to, "[]"), port)
			}
			return to
		}
	}
	return address
}

// describe names an address, and where the broker map sends it.
func (c *Client) describe(address string) string {
	if to := c.route(address); to != address {
		return address + " (mapped to " + to + ")"
	}
	return address
}

// dial is kgo's dialer.
func (c *Client) dial(ctx context.Context, _, address string) (net.Conn, error) {
	if conn := c.takeSpare(address); conn != nil {
		return patientConn{conn}, nil
	}
	conn, err := c.connect(ctx, address)
	if err != nil {
		return nil, err
	}
	return patientConn{conn}, nil
}

// A patientConn lets a write wait for as long as its request does. A broker that
// throttles us reads nothing, and kgo's own deadline would close the connection.
type patientConn struct{ net.Conn }

// SetWriteDeadline keeps only a deadline that has passed, which is how kgo ends
// the write of a cancelled request.
func (c patientConn) SetWriteDeadline(deadline time.Time) error {
	if deadline.After(time.Now()) {
		deadline = time.Time{}
	}
	return c.Conn.SetWriteDeadline(deadline)
}

// connect opens a connection, with TLS if that is on.
func (c *Client) connect(ctx context.Context, address string) (net.Conn, error) {
	conn, err := c.dialTCP(ctx, address)
	if err != nil || c.tls == nil {
		return conn, err
	}
	return c.handshake(ctx, conn, address, c.tls)
}

func (c *Client) dialTCP(ctx context.Context, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: c.options.DialTimeout}).DialContext(ctx, "tcp", c.route(address))
	if tcp, ok := conn.(*net.TCPConn); ok {
		// The sizes are wishes, which the system may round or refuse.
		if c.options.SendBuffer > 0 {
			_ = tcp.SetWriteBuffer(c.options.SendBuffer)
		}
		if c.options.ReceiveBuffer > 0 {
			_ = tcp.SetReadBuffer(c.options.ReceiveBuffer)
		}
	}
	return conn, err
}

// handshake expects the name in address, wherever the broker map led. It takes
// over conn.
func (c *Client) handshake(ctx context.Context, conn net.Conn, address string, config *tls.Config) (net.Conn, error) {
	if c.options.DialTimeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.options.DialTimeout)
		defer cancel()
	}
	host, _, _ := net.SplitHostPort(address)
	secure := tls.Client(conn, credentials.ForBroker(config, host))
	if err := secure.HandshakeContext(ctx); err != nil {
		conn.Close()
		return nil, err
	}
	return secure, nil
}
