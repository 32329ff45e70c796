package main

import (
	"os"

	"github.com/spf13/pflag"

	"github.com/sra/sra/internal/engine/opensearch"
	"github.com/sra/sra/internal/engine/rest"
)

const credentialsHelp = `Credentials come from the environment (SRA_USER and SRA_PASSWORD, SRA_API_KEY or
SRA_TOKEN) or from a file, never from the command line.`

// addConnectionFlags binds the flags that say how to reach a cluster.
func addConnectionFlags(flags *pflag.FlagSet, config *rest.Config) {
	*config = rest.DefaultConfig()
	flags.StringArrayVar(&config.URLs, "url", nil, "reach the cluster at `URL`; repeat it to name nodes to fall back on")
	flags.StringVar(&config.User, "user", "", "sign in as `NAME`")
	flags.StringVar(&config.PasswordFile, "password-file", "", "read that user's password from `FILE`")
	flags.StringVar(&config.APIKeyFile, "api-key-file", "", "read an encoded API key from `FILE`")
	flags.StringVar(&config.TokenFile, "token-file", "", "read a bearer token from `FILE`")
	flags.StringVar(&config.CACert, "ca-cert", "", "trust only the authorities in the PEM `FILE`")
	flags.StringVar(&config.ServerName, "tls-server-name", "", "expect a certificate for `NAME`, as behind a port-forward")
	flags.StringVar(&config.ClientCert, "client-cert", "", "present the certificate in the PEM `FILE`")
	flags.StringVar(&config.ClientKey, "client-key", "", "read that certificate's key from the PEM `FILE`")
	flags.BoolVar(&config.ClearText, "clear-text", false, "allow credentials over http to another machine")
	flags.Var(timeFlag{value: &config.Timeout}, "timeout", "give up on one request after this long")
}

func connect(config rest.Config) (*opensearch.Client, error) {
	client, err := opensearch.NewClient(config, os.Getenv)
	return client, asUsage(err)
}
