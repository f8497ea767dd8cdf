// Package remote works on other machines over SSH: files by SFTP, and commands.
//
// It follows the user's ssh_config, agent and known_hosts, and writes none of
// them. Every call has its hosts admitted, also where a connection is reused.
package remote

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"

	"tend/internal/base/fault"
	"tend/internal/base/network"
)

// Scheme is what a remote file's address starts with, before "://".
const Scheme = "ssh"

const (
	// loginTime leaves room for an agent that asks for a touch or a click.
	loginTime = time.Minute
	pingTime  = 15 * time.Second
)

// Machines keeps a conversation's connections. It is safe for concurrent use.
type Machines struct {
	// Home is the folder that holds .ssh.
	Home string

	mu   sync.Mutex
	open map[string]*Connection
}

// Connection is a login on one machine.
type Connection struct {
	// Host is the machine, and Login "user@host:port".
	Host  network.Host
	Login string

	// clients lead through the jumps to the machine, which is the last.
	clients []*ssh.Client
	closed  atomic.Bool
	files   func() (*sftp.Client, error)
}

// Connect logs in to [user@]host[:port]. request says what for, if a person is asked.
func (m *Machines) Connect(ctx context.Context, guard network.Guard, typed, request string) (*Connection, error) {
	hops, err := m.route(typed, 0)
	if err != nil {
		return nil, err
	}
	last := hops[len(hops)-1]
	routes := make([]network.Route, len(hops))
	for i, hop := range hops {
		hop.host.Request, hop.host.Indirect = fmt.Sprintf("Log in with SSH as %s, to %s", hop, request), i > 0
		if i < len(hops)-1 {
			hop.host.Request = fmt.Sprintf("Log in with SSH as %s, on the way to %s", hop, last)
		}
		routes[i], err = guard.Admit(ctx, hop.host)
		if err != nil {
			return nil, err
		}
	}
	key := fmt.Sprint(hops)
	if c := m.find(key); c != nil && c.answers(ctx) {
		return c, nil
	}
	c := &Connection{Host: last.host, Login: last.String()}
	for _, hop := range hops {
		if err := c.extend(ctx, routes[0], hop); err != nil {
			c.close()
			return nil, err
		}
	}
	c.files = sync.OnceValues(func() (*sftp.Client, error) { return sftp.NewClient(c.client(), sftp.UseConcurrentWrites(true)) })
	return m.keep(key, c), nil
}

func (m *Machines) find(key string) *Connection {
	m.mu.Lock()
	defer m.mu.Unlock()
	if c := m.open[key]; c != nil && !c.closed.Load() {
		return c
	}
	return nil
}

// keep returns the connection to use, which is another if a parallel call was quicker.
func (m *Machines) keep(key string, c *Connection) *Connection {
	m.mu.Lock()
	defer m.mu.Unlock()
	if other := m.open[key]; other != nil && !other.closed.Load() {
		c.close()
		return other
	}
	if m.open == nil {
		m.open = map[string]*Connection{}
	}
	m.open[key] = c
	return c
}

// Close ends every connection.
func (m *Machines) Close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, c := range m.open {
		c.close()
	}
}

func (c *Connection) client() *ssh.Client { return c.clients[len(c.clients)-1] }

// close starts at the socket, which also ends what waits on a silent machine.
func (c *Connection) close() {
	c.closed.Store(true)
	for _, client := range c.clients {
		_ = client.Close()
	}
}

// answers reports whether the connection still works, and closes it if not.
func (c *Connection) answers(ctx context.Context) bool {
	err := c.within(ctx, pingTime, func() error {
		_, _, err := c.client().SendRequest("keepalive@openssh.com", true, nil)
		return err
	})
	if err != nil {
		c.close()
	}
	return err == nil
}

// within bounds work that takes no context, by closing the connection under it.
func (c *Connection) within(ctx context.Context, limit time.Duration, work func() error) error {
	late := fault.New(fault.Timeout, "%s did not answer within %s. Try again.", c.Host, limit)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, late)
	defer cancel()
	stop := context.AfterFunc(ctx, c.close)
	if err := work(); stop() || err == nil {
		return err
	}
	return context.Cause(ctx)
}

// extend logs in to one more machine, through the last if there is one.
func (c *Connection) extend(ctx context.Context, first network.Route, t target) (err error) {
	config := &ssh.ClientConfig{User: t.user()}
	if err := t.checkHost(config); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, loginTime, fault.New(fault.Timeout, "the login to %s took more than %s. Check that SSH runs on that port.", t.host, loginTime))
	defer cancel()
	var conn net.Conn
	if len(c.clients) == 0 {
		conn, err = first.Dial(ctx)
	} else {
		conn, err = c.client().DialContext(ctx, "tcp", t.host.Address())
		if err != nil {
			err = fmt.Errorf("the jump host could not reach %s: %w", t.host, err)
		}
	}
	if err != nil {
		return err
	}
	keys := t.identities(ctx)
	config.Auth = []ssh.AuthMethod{ssh.PublicKeys(keys.signers...)}
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	session, channels, requests, err := ssh.NewClientConn(conn, t.host.Address(), config)
	switch refusal, worded := errors.AsType[*fault.Error](err); {
	case !stop():
		return context.Cause(ctx)
	case worded:
		return refusal
	case err != nil && strings.Contains(strings.ToLower(err.Error()), "authentica"):
		return keys.refused(t)
	case err != nil:
		return fault.New(fault.Failed, "the login to %s failed (%v). Check that SSH runs on that port.", t.host, err)
	}
	c.clients = append(c.clients, ssh.NewClient(session, channels, requests))
	return nil
}
