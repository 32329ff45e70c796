package rest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

const (
	attempts      = 5       // of a request, at each address
	maxReplyBytes = 1 << 30 // the statistics of a million copies take a fifth of this
)

// Identity is what a client must know of an engine.
type Identity struct {
	// Parse finds the id of the cluster that answers at an address, in the reply to GET Path.
	Path  string
	Parse func(reply []byte) (id string, err error)
	// Privilege, unless it is nil, names what a request needs. A refusal often does not.
	Privilege func(method, path string) string
}

// Client sends requests to one cluster, and to no other host. It keeps to one address until that
// fails. It is not safe for concurrent use.
type Client struct {
	addresses []string
	current   int
	checked   bool // the current address has shown that it leads to the cluster
	identity  Identity
	cluster   string // the id given by the first address that answered

	authorization string
	secrets       []string
	credentials   func() (header string, secrets []string, err error) // reads them anew
	backoff       time.Duration
	http          *http.Client
}

// NewClient checks the configuration and reads the credentials. It sends nothing.
func NewClient(config Config, identity Identity, getenv func(string) string) (*Client, error) {
	if config.Timeout <= 0 {
		return nil, fmt.Errorf("the time-out is %v; give a positive duration", config.Timeout)
	}
	c := &Client{identity: identity, backoff: config.Backoff}
	c.credentials = func() (string, []string, error) { return config.credentials(getenv) }
	var err error
	c.authorization, c.secrets, err = c.credentials()
	if err != nil {
		return nil, err
	}
	c.addresses, err = config.addresses(c.authorization != "")
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{IdleConnTimeout: time.Minute, Proxy: tunnelOnly}
	transport.TLSClientConfig, err = config.tls()
	if err != nil {
		return nil, err
	}
	c.http = &http.Client{
		Transport: transport, Timeout: config.Timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return c, nil
}

// Do sends a request that may safely run twice, and repeats it after a retryable failure.
func (c *Client) Do(ctx context.Context, method, path string, body any) ([]byte, error) {
	for tries := 1; ; tries++ {
		reply, err := c.Once(ctx, method, path, body)
		if err == nil || !Retryable(err) {
			return reply, err
		}
		rounds, midRound := tries/len(c.addresses), tries%len(c.addresses) > 0
		switch {
		case midRound:
		case rounds == attempts:
			return nil, fmt.Errorf("%w: %w (tried %d times)", ErrUnavailable, err, tries)
		default:
			if err := Sleep(ctx, c.backoff<<(rounds-1)); err != nil {
				return nil, err
			}
		}
	}
}

// Call is Do with the reply decoded into result.
func (c *Client) Call(ctx context.Context, method, path string, body, result any) error {
	reply, err := c.Do(ctx, method, path, body)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(reply, result); err != nil {
		return fmt.Errorf("the reply to %s %s is not a cluster's: %w", method, path, err)
	}
	return nil
}

// Once sends a request one time. After a retryable failure, the next one goes to the next address.
func (c *Client) Once(ctx context.Context, method, path string, body any) (reply []byte, err error) {
	for renewed := false; ; renewed = true {
		err = c.checkAddress(ctx)
		if err == nil {
			reply, err = c.send(ctx, method, path, body)
		}
		if renewed || !c.renew(err) {
			break
		}
	}
	if err != nil && Retryable(err) {
		c.current, c.checked = (c.current+1)%len(c.addresses), false
	}
	return reply, err
}

// renew reports whether credentials that were refused have been replaced in their file. A token
// may well expire before a run ends.
func (c *Client) renew(err error) bool {
	if status, answered := errors.AsType[*StatusError](err); !answered || status.Status != http.StatusUnauthorized {
		return false
	}
	header, secrets, err := c.credentials()
	if err != nil || header == c.authorization {
		return false
	}
	c.authorization, c.secrets = header, append(c.secrets, secrets...)
	return true
}

// checkAddress keeps a mistyped second address from taking over a run against another cluster.
func (c *Client) checkAddress(ctx context.Context) error {
	if c.checked || len(c.addresses) == 1 {
		return nil
	}
	reply, err := c.send(ctx, http.MethodGet, c.identity.Path, nil)
	if err != nil {
		return err
	}
	id, err := c.identity.Parse(reply)
	if err == nil && c.cluster != "" && id != c.cluster {
		err = errors.New("it leads to another cluster")
	}
	if err != nil {
		return fmt.Errorf("%s was not used: %w", c.addresses[c.current], err)
	}
	c.cluster, c.checked = id, true
	return nil
}

func (c *Client) send(ctx context.Context, method, path string, body any) ([]byte, error) {
	var content bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&content).Encode(body); err != nil {
			return nil, err
		}
	}
	base := c.addresses[c.current]
	request, err := http.NewRequestWithContext(ctx, method, base+path, &content)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/json")
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if c.authorization != "" {
		request.Header.Set("Authorization", c.authorization)
	}
	name := method + " " + base + strings.Split(path, "?")[0]
	response, err := c.http.Do(request)
	if err != nil {
		return nil, fmt.Errorf("%s: %w%s", name, errors.Unwrap(err), remedy(request, err)) // the wrapper repeats the long query
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", name, err)
	case len(reply) > maxReplyBytes:
		return nil, &StatusError{Request: name, Status: response.StatusCode, Reason: "the reply is over the limit of 1 GiB"}
	case response.StatusCode != http.StatusOK:
		failure := &StatusError{Request: name, Status: response.StatusCode, Reason: c.reason(response.StatusCode, reply)}
		// A cluster that is set to read-only answers with the same status.
		if failure.Status == http.StatusForbidden && c.identity.Privilege != nil && !strings.Contains(failure.Reason, "blocked by") {
			failure.Privilege = c.identity.Privilege(method, path)
		}
		return nil, failure
	}
	return reply, nil
}

// Sleep waits for that long, or until ctx ends.
func Sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(duration):
		return nil
	}
}
