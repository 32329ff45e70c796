package opensearch

import (
	"slices"
	"strings"
)

const routingPrefix = "cluster.routing."

// adoptManagersFile corrects Defaults, which show the configuration file of whichever node answered.
// Only the manager places shards, so only its file counts. A rule that just another node's file sets
// is dropped, which leaves the engine's own default.
func (s *Settings) adoptManagersFile(manager *Node, all map[string]*Node) {
	for _, node := range all {
		for key := range node.File {
			if strings.HasPrefix(key, routingPrefix) || key == recoveryLimitKey {
				delete(s.Defaults, key)
			}
		}
	}
	if slices.ContainsFunc(watermarkLevels, func(level string) bool { return manager.File[watermarkPrefix+level] != "" }) {
		for _, level := range watermarkLevels {
			delete(s.Defaults, watermarkPrefix+level+headroomSuffix)
		}
	}
	for key, value := range manager.File {
		if strings.HasPrefix(key, routingPrefix) {
			s.Defaults[key] = value
		}
	}
}
