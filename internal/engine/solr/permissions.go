package solr

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/sra/sra/internal/engine/rest"
)

// permission names what a request needs in security.json. Solr's refusal does not.
func permission(method, path string) string {
	switch {
	case strings.HasPrefix(path, metricsPath):
		return "metrics-read"
	case strings.HasPrefix(path, systemPath):
		return "config-read"
	case method == http.MethodGet || strings.Contains(path, "action=DELETESTATUS"):
		return "collection-admin-read"
	}
	return "collection-admin-edit"
}

// Preflight tries each permission that a run needs. The command that it sends names no replica.
func (c *Client) Preflight(ctx context.Context) error {
	return c.rest.Preflight(ctx,
		rest.Probe{Method: http.MethodGet, Path: action("REQUESTSTATUS", url.Values{"requestid": {"sra-preflight"}})},
		rest.Probe{Method: http.MethodGet, Path: metricsPath + "?key=none&name=none"},
		rest.Probe{Method: http.MethodGet, Path: systemPath},
		rest.Probe{Method: http.MethodPost, Path: action("DELETEREPLICAPROP", url.Values{})},
	)
}
