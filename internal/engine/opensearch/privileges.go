package opensearch

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/sra/sra/internal/engine/rest"
)

// privilege names the action behind a request. A role of either engine may grant it by that name, and
// Elasticsearch's privilege "monitor" grants all that begin with cluster:monitor.
func privilege(method, path string) string {
	if method == http.MethodPut {
		return "cluster:admin/settings/update"
	}
	for _, known := range []struct{ prefix, action string }{
		{"/_cluster/reroute", "cluster:admin/reroute"},
		{explainPath, "cluster:monitor/allocation/explain"},
		{"/_cluster/", "cluster:monitor/state"},
		{"/_nodes/stats", "cluster:monitor/nodes/stats"},
		{"/_nodes/", "cluster:monitor/nodes/info"},
	} {
		if strings.HasPrefix(path, known.prefix) {
			return known.action
		}
	}
	if path == "/" {
		return "cluster:monitor/main"
	}
	return ""
}

// Preflight tries each privilege that a run needs. OpenSearch has no request that lists them, so it
// reroutes nothing, and removes a setting that nobody has. A run can do without reading recoveries.
func (c *Client) Preflight(ctx context.Context) error {
	if err := c.Call(ctx, http.MethodGet, "/", nil, &c.server); errors.Is(err, rest.ErrUnavailable) {
		return err
	}
	probes := []rest.Probe{
		{Method: http.MethodGet, Path: "/"},
		{Method: http.MethodGet, Path: "/_cluster/state/version"},
		{Method: http.MethodGet, Path: "/_nodes/_local/os?filter_path=_nodes"},
		{Method: http.MethodGet, Path: "/_nodes/stats/fs?filter_path=_nodes"},
		{Method: http.MethodPut, Path: settingsPath, Body: Change{Persistent: map[string]*string{"cluster.metadata.sra_preflight": nil}}},
		{Method: http.MethodPost, Path: c.reroutePath("dry_run=true"), Body: RerouteBody()},
	}
	if c.server.UUID != "" && !c.server.IsOpenSearch() {
		probes = append(probes, rest.Probe{Method: http.MethodPost, Path: explainPath, Body: map[string]any{"index": "sra-preflight", "shard": 0, "primary": true}})
	}
	return c.Client.Preflight(ctx, probes...)
}

// Reserved lists the settings that Elasticsearch takes only from a file, as under a StackConfigPolicy of ECK.
func (c *Client) Reserved(ctx context.Context) (keys []string, err error) {
	var reply struct {
		Metadata struct {
			Reserved map[string]struct {
				Handlers struct {
					Settings struct{ Keys []string } `json:"cluster_settings"`
				}
			} `json:"reserved_state"`
		}
	}
	err = c.Call(ctx, http.MethodGet, "/_cluster/state/metadata?filter_path=metadata.reserved_state.*.handlers.cluster_settings", nil, &reply)
	for _, owner := range reply.Metadata.Reserved {
		keys = append(keys, owner.Handlers.Settings.Keys...)
	}
	return keys, err
}
