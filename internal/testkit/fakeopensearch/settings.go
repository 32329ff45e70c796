package fakeopensearch

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
)

func (c *Cluster) layer(settings map[string]string) object {
	layer := object{}
	for key, value := range settings {
		layer[key] = value
		if c.Arrays[key] {
			layer[key] = strings.Split(value, ",")
		}
	}
	return layer
}

func (c *Cluster) update(r *http.Request) (int, object) {
	var change map[string]map[string]*string
	if json.NewDecoder(r.Body).Decode(&change) != nil {
		return http.StatusBadRequest, nil
	}
	for key, value := range change["persistent"] {
		if slices.Contains(c.Reserved, key) {
			return refuse(key + " set as read-only by [file_settings]")
		}
		if _, set := c.Persistent[key]; set || value != nil {
			c.Writes++
		}
	}
	c.Writes += len(change["transient"])
	before := map[string]string{}
	for _, key := range []string{allocation + "exclude._id", allocation + "exclude._name"} {
		before[key] = c.setting(key)
	}
	for name, layer := range map[string]map[string]string{"persistent": c.Persistent, "transient": c.Transient} {
		for key, value := range change[name] {
			delete(c.Arrays, key)
			delete(layer, key)
			if value != nil {
				layer[key] = *value
			}
		}
	}
	unchanged := map[string]bool{}
	for key, value := range before {
		if c.setting(key) == value {
			unchanged[key] = true
		}
	}
	if c.Elastic && len(unchanged) < len(before) {
		c.forgotten = unchanged
	}
	return http.StatusOK, object{"acknowledged": true}
}
