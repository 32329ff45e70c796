package opensearch

import (
	"encoding/json"
	"errors"

	"github.com/sra/sra/internal/engine/rest"
)

// Client speaks the API of one OpenSearch or Elasticsearch cluster.
type Client struct {
	*rest.Client
	server Identity // as Preflight or Read last saw it
}

// NewClient checks the configuration and reads the credentials. It sends nothing.
func NewClient(config rest.Config, getenv func(string) string) (*Client, error) {
	client, err := rest.NewClient(config, rest.Identity{Path: "/", Parse: clusterID, Privilege: privilege}, getenv)
	return &Client{Client: client}, err
}

func clusterID(reply []byte) (string, error) {
	var identity Identity
	if json.Unmarshal(reply, &identity) != nil || identity.UUID == "" || identity.UUID == "_na_" {
		return "", errors.New("the server is another product, or has not joined a cluster yet")
	}
	return identity.UUID, nil
}
