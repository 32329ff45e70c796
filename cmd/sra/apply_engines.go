package main

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"os"
	"slices"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/engine/opensearch"
	"github.com/sra/sra/internal/engine/opensearch/driver"
	"github.com/sra/sra/internal/engine/rest"
	"github.com/sra/sra/internal/engine/solr"
	solrdriver "github.com/sra/sra/internal/engine/solr/driver"
	"github.com/sra/sra/internal/execute"
)

// connectDriver sends nothing. abandon is as in the options of Solr's driver.
func connectDriver(engine string, config rest.Config, audit *slog.Logger, abandon func(node, core string)) (execute.Driver, error) {
	switch engine {
	case datasets.OpenSearch:
		client, err := connect(config)
		return driver.New(client, audit), err
	case datasets.Solr:
		client, err := solr.NewClient(config, os.Getenv)
		options := solrdriver.DefaultOptions()
		options.Abandon = abandon
		return solrdriver.New(client, options), asUsage(err)
	}
	return nil, usagef("the plan is for a cluster of the kind %q, which this release of sra cannot drive", engine)
}

// detectEngine serves a command that has no plan to name the engine. Solr knows none of OpenSearch's
// paths. Each URL is asked alone, as comparing them takes a request that depends on the engine.
func detectEngine(ctx context.Context, config rest.Config) (engine string, err error) {
	for _, address := range slices.Clone(config.URLs) {
		config.URLs = []string{address}
		var client *opensearch.Client
		client, err = connect(config)
		if err != nil {
			return "", err
		}
		_, err = client.Settings(ctx)
		switch reply, answered := errors.AsType[*rest.StatusError](err); {
		case answered && reply.Status == http.StatusNotFound:
			return datasets.Solr, nil
		case err == nil || answered && reply.Status == http.StatusForbidden:
			return datasets.OpenSearch, nil
		}
	}
	return "", err
}
