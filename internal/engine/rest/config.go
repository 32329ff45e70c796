package rest

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The environment variables that hold credentials.
const (
	UserVariable     = "SRA_USER"
	PasswordVariable = "SRA_PASSWORD"
	APIKeyVariable   = "SRA_API_KEY"
	TokenVariable    = "SRA_TOKEN"
)

// Config says how to reach a cluster. It holds no secret, only where to find one.
type Config struct {
	URLs []string // of one cluster, in the order in which they are tried
	// User and the three files, if any is set, take the place of the environment's credentials.
	User, PasswordFile, APIKeyFile, TokenFile string
	CACert                                    string // replaces the system's authorities
	ServerName                                string // that the certificate must have, in place of the URL's host
	ClientCert, ClientKey                     string
	ClearText                                 bool          // allows credentials over http to another machine
	Timeout                                   time.Duration // of one request
	Backoff                                   time.Duration // before the first retry; it then doubles
}

// DefaultConfig returns a configuration that lacks only the URL.
func DefaultConfig() Config { return Config{Timeout: time.Minute, Backoff: 500 * time.Millisecond} }

// addresses checks the URLs, and that credentials would be safe on the way to each.
func (c *Config) addresses(authorized bool) ([]string, error) {
	if len(c.URLs) == 0 {
		return nil, errForm
	}
	var addresses []string
	for _, text := range c.URLs {
		address, err := parseAddress(text)
		switch {
		case err != nil:
			return nil, err
		case address.Scheme == "https":
		case c.CACert != "" || c.ClientCert != "" || c.ServerName != "":
			return nil, errors.New("certificates need an https URL")
		case authorized && !c.ClearText && !isLoopback(address.Hostname()):
			return nil, fmt.Errorf("credentials would travel to %s unencrypted; use https, or allow it with --clear-text", address.Host)
		}
		addresses = append(addresses, address.String())
	}
	return addresses, nil
}

var errForm = errors.New("the URL needs the form https://HOST:PORT")

// parseAddress repeats the URL in no error, as it may hold a password.
func parseAddress(text string) (*url.URL, error) {
	address, err := url.Parse(text)
	switch {
	case strings.Contains(text, "@"):
		return nil, fmt.Errorf("the URL holds credentials, which other users can read in the process list; set %s and %s", UserVariable, PasswordVariable)
	case err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https":
		return nil, errForm
	case address.RawQuery != "" || address.Fragment != "":
		return nil, errors.New("the URL may have a path, but nothing after it")
	}
	address.Path, address.RawPath = strings.TrimRight(address.Path, "/"), ""
	return address, nil
}

// tunnelOnly uses a proxy for https alone. Over http it would see the credentials.
func tunnelOnly(request *http.Request) (*url.URL, error) {
	if request.URL.Scheme != "https" {
		return nil, nil
	}
	return http.ProxyFromEnvironment(request)
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// credentials returns the Authorization header, if any, and the texts that no message may show.
func (c *Config) credentials(getenv func(string) string) (header string, secrets []string, err error) {
	var password, key, token string
	if c.PasswordFile == "" && c.APIKeyFile == "" && c.TokenFile == "" {
		password, key, token = getenv(PasswordVariable), getenv(APIKeyVariable), getenv(TokenVariable)
	}
	if err := errors.Join(readSecret(c.PasswordFile, &password), readSecret(c.APIKeyFile, &key), readSecret(c.TokenFile, &token)); err != nil {
		return "", nil, err
	}
	user := c.User
	if user == "" && key == "" && token == "" {
		user = getenv(UserVariable)
	}
	switch {
	case key != "" && token != "" || (key != "" || token != "") && (user != "" || password != ""):
		return "", nil, errors.New("give one kind of credentials: a user and password, an API key, or a token")
	case key != "":
		return "ApiKey " + key, []string{key}, nil
	case token != "":
		return "Bearer " + token, []string{token}, nil
	case (user == "") != (password == ""):
		return "", nil, fmt.Errorf("give both a user (--user or %s) and a password (--password-file or %s)", UserVariable, PasswordVariable)
	case user != "":
		encoded := base64.StdEncoding.EncodeToString([]byte(user + ":" + password))
		return "Basic " + encoded, []string{encoded, password}, nil
	}
	return "", nil, nil
}

func readSecret(path string, secret *string) error {
	if path == "" {
		return nil
	}
	text, err := ReadText(path)
	if err != nil {
		return err
	}
	*secret = strings.TrimRight(string(text), "\r\n")
	if *secret == "" || strings.ContainsAny(*secret, "\r\n") {
		return fmt.Errorf("%s must hold the secret alone, on one line", path)
	}
	return nil
}

func (c *Config) tls() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12, ServerName: c.ServerName}
	if c.CACert != "" {
		text, err := os.ReadFile(c.CACert)
		if err != nil {
			return nil, err
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("%s holds no PEM certificate", c.CACert)
		}
	}
	if (c.ClientCert == "") != (c.ClientKey == "") {
		return nil, errors.New("give both --client-cert and --client-key")
	}
	if c.ClientCert != "" {
		pair, err := tls.LoadX509KeyPair(c.ClientCert, c.ClientKey)
		if err != nil {
			return nil, fmt.Errorf("the client certificate: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// ReadText reads a file as UTF-8. PowerShell saves text as UTF-16, and Notepad may add a mark.
func ReadText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
}
