// Package fakeopensearch is a small OpenSearch or Elasticsearch cluster in memory, for tests. Its deciders and
// its balancer are written plainly from the real ones' behaviour, and share no code with the importer.
package fakeopensearch
