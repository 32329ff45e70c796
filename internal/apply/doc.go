// Package apply carries a plan out on the OpenSearch or Elasticsearch cluster that it was made for.
//
// [Load] reads a result, [Plan.Survey] compares it with the cluster and changes nothing, and
// [Survey.Run] does what is left. Progress is always read from the routing table, and the record of
// the paused balancer lives in the cluster's settings, so a run may be killed at any moment.
//
// The cluster names a copy only by its shard and its node, and so does this package.
package apply
