package opensearch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"
)

// AllocationPrefix begins the cluster's rules of placement.
const AllocationPrefix = "cluster.routing.allocation."

// Flat holds settings under their full, dotted names, with lists as comma-separated text.
type Flat map[string]string

// UnmarshalJSON takes settings in their flat form or their nested one.
func (f *Flat) UnmarshalJSON(text []byte) error {
	var tree map[string]any
	if err := json.Unmarshal(text, &tree); err != nil {
		return err
	}
	*f = Flat{}
	f.add("", tree)
	return nil
}

func (f Flat) add(prefix string, tree map[string]any) {
	for key, value := range tree {
		switch value := value.(type) {
		case nil:
		case map[string]any:
			f.add(prefix+key+".", value)
		case []any:
			items := make([]string, len(value))
			for i, item := range value {
				items[i] = fmt.Sprint(item)
			}
			f[prefix+key] = strings.Join(items, ",")
		default:
			f[prefix+key] = fmt.Sprint(value)
		}
	}
}

// List returns the items of a setting, without the spaces round them.
func (f Flat) List(key string) []string {
	var items []string
	for item := range strings.SplitSeq(f[key], ",") {
		item = strings.TrimSpace(item)
		if item != "" {
			items = append(items, item)
		}
	}
	return items
}

// Number returns a numeric setting, or 0 if it is unset.
func (f Flat) Number(key string) float64 {
	number, _ := strconv.ParseFloat(cmp.Or(f[key], "0"), 64) // the cluster has validated it
	return number
}

// Settings are the cluster's, in their three layers. Defaults include a node's configuration file.
type Settings struct{ Transient, Persistent, Defaults Flat }

// InForce merges the layers.
func (s *Settings) InForce() Flat {
	merged := Flat{}
	for _, layer := range []Flat{s.Defaults, s.Persistent, s.Transient} {
		maps.Copy(merged, layer)
	}
	return merged
}

// Change is a body for the settings API. A nil value removes a setting from its layer.
type Change struct {
	Persistent map[string]*string `json:"persistent,omitempty"`
	Transient  map[string]*string `json:"transient,omitempty"`
}

// NewChange returns a change of nothing.
func NewChange() Change { return Change{map[string]*string{}, map[string]*string{}} }

// Empty reports whether c changes nothing.
func (c Change) Empty() bool { return len(c.Persistent)+len(c.Transient) == 0 }

// With returns the settings as change would leave them.
func (s *Settings) With(change Change) Settings {
	patch := func(layer Flat, values map[string]*string) Flat {
		patched := Flat{}
		maps.Copy(patched, layer)
		for key, value := range values {
			delete(patched, key)
			if value != nil {
				patched[key] = *value
			}
		}
		return patched
	}
	return Settings{patch(s.Transient, change.Transient), patch(s.Persistent, change.Persistent), s.Defaults}
}

// Settings asks for the two layers that the API sets.
func (c *Client) Settings(ctx context.Context) (Settings, error) {
	var settings Settings
	err := c.Call(ctx, http.MethodGet, settingsPath, nil, &settings)
	return settings, err
}

// Update changes the cluster's settings, all of them or none.
func (c *Client) Update(ctx context.Context, change Change) error {
	if change.Empty() {
		return nil
	}
	var reply struct{ Acknowledged bool }
	if err := c.Call(ctx, http.MethodPut, settingsPath, change, &reply); err != nil {
		return err
	}
	if !reply.Acknowledged {
		return errors.New("the cluster did not acknowledge the change of its settings")
	}
	return nil
}
