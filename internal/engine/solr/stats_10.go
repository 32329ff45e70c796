package solr

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/prometheus/common/expfmt"
	prometheus "github.com/prometheus/common/model"
)

const (
	diskSeries       = "solr_disk_space_megabytes"
	indexSeries      = "solr_core_index_size_megabytes"
	commitSeries     = "solr_core_indexsearcher_index_commit_size_megabytes"
	logSeries        = "solr_core_update_log_size_remaining_bytes"
	downloadedSeries = "solr_core_replication_downloaded_size_bytes"
	replayedSeries   = "solr_core_update_log_applied_buffered_ops_total"
	requestSeries    = "solr_core_requests_times_milliseconds"
)

// readPrometheus reads Solr 10's metrics, which come as Prometheus text and for one node at a time.
func (c *Client) readPrometheus(ctx context.Context, stats Stats, nodes []string, withLoad bool) error {
	wanted := []string{diskSeries, indexSeries, commitSeries, logSeries, downloadedSeries, replayedSeries}
	if withLoad {
		wanted = append(wanted, requestSeries)
	}
	for _, name := range nodes {
		reply, err := c.rest.Do(ctx, http.MethodGet, metricsPath+"?"+url.Values{"node": {name}, "name": {strings.Join(wanted, ",")}}.Encode(), nil)
		if refused(err, http.StatusInternalServerError, "") || refused(err, http.StatusBadRequest, "") { // it is dead, or has just left
			continue
		}
		if err != nil {
			return err
		}
		stats[name], err = parsePrometheus(reply)
		if err != nil {
			return fmt.Errorf("the metrics of node %q: %w", name, err)
		}
	}
	return nil
}

func parsePrometheus(text []byte) (*NodeStats, error) {
	node := &NodeStats{Time: time.Now(), Cores: map[string]*Core{}}
	parser := expfmt.NewTextParser(prometheus.UTF8Validation)
	families, err := parser.TextToMetricFamilies(bytes.NewReader(text))
	for name, family := range families {
		for _, series := range family.GetMetric() {
			labels := map[string]string{}
			for _, label := range series.GetLabel() {
				labels[label.GetName()] = label.GetValue()
			}
			if node.Cores[labels["core"]] == nil {
				node.Cores[labels["core"]] = &Core{}
			}
			core, value := node.Cores[labels["core"]], series.GetGauge().GetValue()
			mebibytes := int64(math.Round(value * (1 << 20))) // the fractions are exact to the byte
			switch counter := core.counter(labels["category"], labels["internal"] == "true"); {
			case name == diskSeries && labels["type"] == "total_space":
				node.Total = mebibytes
			case name == diskSeries && labels["type"] == "usable_space":
				node.Usable = mebibytes
			case name == indexSeries:
				core.Index = mebibytes
			case name == commitSeries:
				core.Commit = mebibytes
			case name == logSeries:
				core.Log = int64(value)
			case name == downloadedSeries:
				core.Downloaded = int64(value)
			case name == replayedSeries:
				core.Replayed = int64(series.GetCounter().GetValue())
			case name == requestSeries && counter != nil:
				counter.Requests += float64(series.GetHistogram().GetSampleCount())
				counter.Millis += series.GetHistogram().GetSampleSum()
			}
		}
	}
	return node, err
}
