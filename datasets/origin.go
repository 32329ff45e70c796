package datasets

import (
	"encoding/json"
	"time"
)

// OriginVersion is the format_version of the origin.json that this release writes, and the latest that it reads.
const OriginVersion = 1

// The kinds of cluster that an import can come from.
const (
	OpenSearch = "opensearch" // Elasticsearch too
	Solr       = "solr"
)

// An import that keeps shard counts even may keep each copy among the nodes of one kind.
const (
	PeerLabel     = "like:" // starts the label of such a kind
	PartSeparator = " in "  // joins the name of an index to that of the nodes which hold a part of it
)

// LoadUnchecked starts the assumption of an import that has measured no load. Source.Load lifts it.
const LoadUnchecked = "Load was not checked"

// Origin is an origin.json. It ties a snapshot, and each result made from it, to its cluster.
type Origin struct {
	Kind          string    `json:"kind"`
	FormatVersion int       `json:"format_version"`
	ClusterID     string    `json:"cluster_uuid"` // "" if the source does not show it
	ClusterName   string    `json:"cluster_name"`
	Version       any       `json:"version"` // in the form in which the engine gives it
	Taken         time.Time `json:"taken"`
	// Lasting says that the snapshot keeps shard counts even, for the sake of the cluster's balancer.
	Lasting bool `json:"lasting"`
	// NoPromotions says that the engine cannot safely make a replica the primary.
	NoPromotions bool `json:"no_promotions"`
	// Elects says that a primary that moves loses its role.
	Elects bool `json:"elects_primaries,omitempty"`
	// Assumptions are sentences on what the import assumed and could not check.
	Assumptions []string     `json:"assumptions"`
	Nodes       []OriginNode `json:"nodes"`
}

func (o *Origin) isImport() bool { return o.Kind == OpenSearch || o.Kind == Solr }

// OriginNode says which node a machine is.
type OriginNode struct {
	Machine  string `json:"machine_id"`
	ID       string `json:"node_id"`
	Borrowed bool   `json:"borrowed,omitempty"`
}

// ParseOrigin reads the text of an origin.json. No text gives the zero Origin. With an error it
// returns the fields that fitted, since users may keep a file of their own shape under that name.
func ParseOrigin(text json.RawMessage) (origin Origin, err error) {
	if len(text) > 0 {
		err = json.Unmarshal(text, &origin)
	}
	// The first imports from OpenSearch did not forbid promotions themselves.
	origin.NoPromotions = origin.NoPromotions || origin.Kind == OpenSearch
	return origin, err
}
