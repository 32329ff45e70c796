package live

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

const password = "throw-away" // of every user in .ci/security

func (c *cluster) certificate(name string) string { return filepath.Join(c.dir, "security", name) }

func (c *cluster) transport() *http.Transport {
	authorities := x509.NewCertPool()
	if c.secure {
		text, err := os.ReadFile(c.certificate("ca.pem"))
		c.check(err)
		authorities.AppendCertsFromPEM(text)
	}
	return &http.Transport{TLSClientConfig: &tls.Config{RootCAs: authorities}}
}

// urlOf returns the address of a node. Elastic's build for tests lacks the module that answers
// GET /, so there a proxy answers that one request, with what the cluster says of itself.
func (c *cluster) urlOf(node string) string {
	ports, err := os.ReadFile(filepath.Join(c.dir, "nodes", node, "logs", "http.ports"))
	c.check(err)
	direct := &url.URL{Scheme: "http", Host: strings.Fields(string(ports))[0]}
	if c.secure {
		direct.Scheme = "https"
	}
	version, elastic := strings.CutPrefix(c.release, "elasticsearch-")
	if !elastic || strings.HasPrefix(version, "7.") {
		return direct.String()
	}
	proxy := httputil.NewSingleHostReverseProxy(direct)
	proxy.Transport = c.client.Transport
	proxy.ErrorLog = log.New(io.Discard, "", 0) // tests kill both nodes and runs
	routes := http.NewServeMux()
	routes.Handle("/", proxy)
	routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		var identity map[string]any
		if err := (&cluster{url: direct.String(), secure: c.secure, client: c.client}).call("GET /_cluster/state/version?filter_path=cluster_*", "", &identity); err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		identity["version"] = map[string]string{"number": version}
		_ = json.NewEncoder(w).Encode(identity)
	})
	server := httptest.NewUnstartedServer(routes)
	server.Config.ErrorLog = proxy.ErrorLog
	if c.secure {
		pair, err := tls.LoadX509KeyPair(c.certificate("node.pem"), c.certificate("node.key"))
		c.check(err)
		server.TLS = &tls.Config{Certificates: []tls.Certificate{pair}}
		server.StartTLS()
	} else {
		server.Start()
	}
	c.Cleanup(server.Close)
	return server.URL
}
