package rest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// Probe is a request that needs one privilege, and changes nothing even if it is allowed.
type Probe struct {
	Method, Path string
	Body         any
}

// Preflight sends the probes, and names every privilege for which one was refused. A probe that the
// cluster finds senseless has been allowed.
func (c *Client) Preflight(ctx context.Context, probes ...Probe) error {
	var missing []string
	for _, probe := range probes {
		_, err := c.Do(ctx, probe.Method, probe.Path, probe.Body)
		switch reply, answered := errors.AsType[*StatusError](err); {
		case err == nil || answered && (reply.Status == http.StatusBadRequest || reply.Status == http.StatusNotFound):
		case !answered || reply.Privilege == "":
			return err
		case !slices.Contains(missing, reply.Privilege):
			missing = append(missing, reply.Privilege)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("the user lacks privileges that a run needs, so nothing was changed: %s", strings.Join(missing, ", "))
	}
	return nil
}
