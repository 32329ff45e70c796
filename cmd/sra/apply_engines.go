package main

import (
	"context"
	"errors"
	"net/http"
	"os"

	"github.com/sra/sra/internal/engine/opensearch/driver"
	"github.com/sra/sra/internal/engine/rest"
	"github.com/sra/sra/internal/engine/solr"
	solrdriver "github.com/sra/sra/internal/engine/solr/driver"
	"github.com/sra/sra/internal/execute"
)

// The engines, as the origin of a snapshot names them.
const (
	openSearchEngine = "opensearch"
	solrEngine       = "solr"
)

// connectDriver sends nothing. abandon is as in the options of Solr's driver.
func connectDriver(engine string, config rest.Config, abandon func(node, core string)) (execute.Driver, error) {
	switch engine {
	case openSearchEngine:
		client, err := connect(config)
		return driver.New(client), err
	case solrEngine:
		client, err := solr.NewClient(config, os.Getenv)
		options := solrdriver.DefaultOptions()
		options.Abandon = abandon
		return solrdriver.New(client, options), withStatus(exitUsage, err)
	}
	return nil, usagef("the plan is for a cluster of the kind %q, which this release of sra cannot drive", engine)
}

// detectEngine serves a command that has no plan to name the engine. Solr knows none of OpenSearch's paths.
func detectEngine(ctx context.Context, config rest.Config) (string, error) {
	client, err := connect(config)
	if err != nil {
		return "", err
	}
	_, err = client.Settings(ctx)
	if reply, answered := errors.AsType[*rest.StatusError](err); answered && reply.Status == http.StatusNotFound {
		return solrEngine, nil
	}
	return openSearchEngine, err
}
