package solr

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/sra/sra/internal/engine/rest"
)

const collectionsPath = "/solr/admin/collections"

// Client speaks to one SolrCloud. It asks other nodes only through the one that it was given.
type Client struct {
	rest  *rest.Client
	id    string // as the first address that was checked gave it
	major int    // of the version, or 0 until that is needed
}

// NewClient checks the configuration and reads the credentials. It sends nothing. A URL may end in /solr.
func NewClient(config rest.Config, getenv func(string) string) (c *Client, err error) {
	config.URLs = slices.Clone(config.URLs)
	for i, address := range config.URLs {
		if root, cut := strings.CutSuffix(strings.TrimRight(address, "/"), "/solr"); cut && !strings.HasSuffix(root, "/") {
			config.URLs[i] = root
		}
	}
	c = &Client{}
	c.rest, err = rest.NewClient(config, rest.Identity{Path: action("CLUSTERSTATUS", url.Values{}), Parse: c.identify, Privilege: permission}, getenv)
	return c, err
}

func (c *Client) identify(reply []byte) (string, error) {
	state, err := parseState(reply)
	if err != nil {
		return "", err
	}
	if c.id == "" {
		c.id = state.ID()
	}
	if !state.Is(c.id) {
		return state.ID(), nil
	}
	return c.id, nil
}

func action(name string, parameters url.Values) string {
	return collectionsPath + "?action=" + name + "&" + parameters.Encode()
}

func (c *Client) get(ctx context.Context, path string, result any) error {
	return c.rest.Call(ctx, http.MethodGet, path, nil, result)
}

// refused reports whether Solr answered with that status, and with those words in its reason.
func refused(err error, status int, words string) bool {
	reply, answered := errors.AsType[*rest.StatusError](err)
	return answered && reply.Status == status && strings.Contains(reply.Reason, words)
}
