package rest

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"syscall"
)

const maxReason = 600 // characters of a refusal that are shown

// StatusError is a reply that reports a failure.
type StatusError struct {
	Request   string // method and path
	Status    int
	Reason    string
	Privilege string // that the user lacks, or ""
}

// ErrUnavailable marks a request whose every try has met a failure that may pass, as during a restart.
var ErrUnavailable = errors.New("the cluster does not answer")

func (e *StatusError) Error() string {
	if e.Privilege != "" {
		return fmt.Sprintf("%s: HTTP %d: the user lacks the privilege %s: %s", e.Request, e.Status, e.Privilege, e.Reason)
	}
	return fmt.Sprintf("%s: HTTP %d: %s", e.Request, e.Status, e.Reason)
}

// Retryable reports whether the request that failed with err may succeed if it is sent again.
func Retryable(err error) bool {
	if status, answered := errors.AsType[*StatusError](err); answered {
		return status.Status == http.StatusTooManyRequests || status.Status >= http.StatusBadGateway && status.Status <= http.StatusGatewayTimeout
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return !untrusted && !errors.Is(err, http.ErrSchemeMismatch) && !errors.Is(err, context.Canceled)
}

// remedy returns the end of a sentence on a request that got no reply, or "".
func remedy(request *http.Request, err error) string {
	switch {
	case errors.As(err, new(x509.UnknownAuthorityError)):
		return "; give the cluster's authority with --ca-cert"
	case errors.As(err, new(x509.HostnameError)):
		return "; behind a tunnel or a port-forward, give the certificate's name with --tls-server-name"
	case request.URL.Scheme == "http" && (errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) || strings.Contains(err.Error(), "malformed HTTP")):
		return "; if that port expects TLS, use https://"
	}
	return ""
}

// reason words a failure. A gateway may echo the request, so secrets are struck out.
func (c *Client) reason(status int, reply []byte) string {
	reason, gateway := reasonsIn(reply)
	switch {
	case status/100 == 3:
		return "redirects are not followed; give the cluster's own URL"
	case status != http.StatusUnauthorized || gateway != "":
		// A managed service answers 401 to a request that it forbids, whatever the credentials.
		reason = cmp.Or(reason, gateway, http.StatusText(status))
	case c.authorization == "":
		return fmt.Sprintf("the cluster wants credentials; set %s and %s, %s or %s", UserVariable, PasswordVariable, APIKeyVariable, TokenVariable)
	default:
		reason = strings.TrimSuffix("the cluster refused the credentials: "+reason, ": ")
	}
	for _, secret := range c.secrets {
		reason = strings.ReplaceAll(reason, secret, "***")
	}
	return fmt.Sprintf("%.*s", maxReason, reason)
}

// reasonsIn returns what the engine says of a failure, and what a gateway before it says.
func reasonsIn(reply []byte) (engine, gateway string) {
	var nested struct{ Error struct{ Reason, Msg string } }
	var flat struct{ Error, Message string }
	// A reply has one of the two shapes at most, and a field of the wrong type stays empty.
	_, _ = json.Unmarshal(reply, &nested), json.Unmarshal(reply, &flat)
	return cmp.Or(nested.Error.Reason, nested.Error.Msg, flat.Error), flat.Message
}
