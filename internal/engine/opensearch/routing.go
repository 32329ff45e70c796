package opensearch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"github.com/sra/sra/internal/engine/rest"
)

// Shard names a primary and its replicas.
type Shard struct {
	Index  string
	Number int
}

// String is unambiguous, as no index name holds a slash.
func (s Shard) String() string { return s.Index + "/" + strconv.Itoa(s.Number) }

// Compare orders shards by index and number.
func (s Shard) Compare(other Shard) int {
	return cmp.Or(cmp.Compare(s.Index, other.Index), cmp.Compare(s.Number, other.Number))
}

// The states of a copy.
const (
	Unassigned   = "UNASSIGNED"
	Initializing = "INITIALIZING"
	Started      = "STARTED"
	Relocating   = "RELOCATING"
)

// Copy is an entry of the routing table.
type Copy struct {
	State   string `json:"state"`
	Primary bool   `json:"primary"`
	Node    string `json:"node"`
	Target  string `json:"relocating_node"`
	// SearchOnly marks a replica that only OpenSearch's search nodes hold.
	SearchOnly bool `json:"searchOnly"`
	// Store is nil unless a node has reported the size. Only a Cluster has any.
	Store *Store `json:"-"`
	// Lack says why the copy is unassigned or initializing.
	Lack struct {
		Reason   string `json:"reason"`
		Outcome  string `json:"allocation_status"` // of the last attempt to place a primary
		Delayed  bool   `json:"delayed"`           // the cluster is waiting for its node to come back
		Failures int    `json:"failed_attempts"`
	} `json:"unassigned_info"`
}

// Active reports whether the copy serves requests.
func (c Copy) Active() bool { return c.State == Started || c.State == Relocating }

// InFlight reports whether data is being copied for it.
func (c Copy) InFlight() bool { return c.State == Initializing || c.State == Relocating }

// Destination returns the id of the node that holds the copy once it has landed, or "".
func (c Copy) Destination() string {
	if c.State == Relocating {
		return c.Target
	}
	return c.Node
}

// Copies are those of one shard.
type Copies []Copy

// Primary returns the primary, or the zero Copy.
func (c Copies) Primary() Copy {
	if i := slices.IndexFunc(c, func(c Copy) bool { return c.Primary }); i >= 0 {
		return c[i]
	}
	return Copy{}
}

// At returns the copy whose Destination is node. The node "" finds an unassigned one.
func (c Copies) At(node string) (Copy, bool) {
	if i := slices.IndexFunc(c, func(c Copy) bool { return c.Destination() == node }); i >= 0 {
		return c[i], true
	}
	return Copy{}, false
}

// InFlight reports whether any of them is.
func (c Copies) InFlight() bool { return slices.ContainsFunc(c, Copy.InFlight) }

// Sized reports whether a node has reported the size of any of them.
func (c Copies) Sized() bool {
	return slices.ContainsFunc(c, func(c Copy) bool { return c.Store != nil })
}

// Size returns the bytes of one of them. A copy that is not whole yet, or that has moved since the
// routing table was read, has the size of the largest that is known. It is 0 if none is.
func (c Copies) Size(held *Copy) int64 {
	size := held.Store.Size()
	if size > 0 && held.Active() {
		return size
	}
	for i := range c {
		size = max(size, c[i].Store.Size())
	}
	return max(0, size)
}

// Member is a node as the cluster state lists it.
type Member struct {
	Name string `json:"name"`
}

// Routing is one consistent view of where the copies are.
type Routing struct {
	Members map[string]Member // by node id
	Shards  map[Shard]Copies
}

// Sorted lists the shards.
func (r *Routing) Sorted() []Shard { return slices.SortedFunc(maps.Keys(r.Shards), Shard.Compare) }

type routingReply struct {
	Nodes map[string]Member
	Table struct {
		Indices map[string]struct{ Shards map[int]Copies }
	} `json:"routing_table"`
}

func (r *routingReply) routing() *Routing {
	routing := &Routing{Members: r.Nodes, Shards: map[Shard]Copies{}}
	for name, index := range r.Table.Indices {
		for number, copies := range index.Shards {
			routing.Shards[Shard{name, number}] = copies
		}
	}
	return routing
}

// The ids of the blocks under which a node's state is not the cluster's.
const (
	notRecovered = "1" // it then lists no index and no setting
	noManager    = "2"
)

// Routing asks where the copies are.
func (c *Client) Routing(ctx context.Context) (*Routing, error) {
	var reply struct {
		routingReply
		Blocks struct {
			Global map[string]struct{ Description string }
		}
	}
	if err := c.Call(ctx, http.MethodGet, "/_cluster/state/blocks,nodes,routing_table?filter_path=blocks.global,"+routingPaths, nil, &reply); err != nil {
		return nil, err
	}
	for _, id := range []string{noManager, notRecovered} {
		if block, blocked := reply.Blocks.Global[id]; blocked {
			return nil, fmt.Errorf("%w: %s", rest.ErrUnavailable, block.Description)
		}
	}
	if len(reply.Nodes) == 0 {
		return nil, errors.New("the cluster's state lists no node")
	}
	return reply.routing(), nil
}
