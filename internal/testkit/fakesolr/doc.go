// Package fakesolr is a SolrCloud for tests, as careless as the real one: it deletes a shard's last
// replica, puts two on one node, and lists a killed node as live.
package fakesolr
