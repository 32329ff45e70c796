package opensearch

import (
	"cmp"
	"net"
	"slices"
	"strconv"
	"strings"
)

// Node is a member of the cluster.
type Node struct {
	ID         string `json:"-"`
	Name       string
	Host, IP   string
	Transport  string `json:"transport_address"`
	Version    string
	Roles      []string
	Attributes map[string]string
	File       Flat `json:"settings"` // what its configuration file and command line set
	OS         struct {
		Processors int64 `json:"allocated_processors"`
	}
	Shutdown string `json:"-"` // what Elasticsearch's shutdown API has marked it for, or ""
}

// The marks of the shutdown API under which the cluster does more than empty a node. A node that takes
// another's place is marked Replace too.
const (
	Restart = "RESTART"
	Replace = "REPLACE"
)

type shutdown struct {
	Type        string
	Replacement string `json:"target_node_name"`
}

func (n *Node) markShutdown(marks map[string]shutdown) {
	n.Shutdown = strings.ToUpper(marks[n.ID].Type)
	for _, mark := range marks {
		if mark.Replacement != "" && mark.Replacement == n.Name {
			n.Shutdown = Replace
		}
	}
}

// Compare orders nodes by name.
func (n *Node) Compare(other *Node) int {
	return cmp.Or(cmp.Compare(n.Name, other.Name), cmp.Compare(n.ID, other.ID))
}

// CompareVersions orders releases such as 8.6.2 or 3.5.0-SNAPSHOT.
func CompareVersions(x, y string) int {
	numbers := func(version string) (parts []int) {
		release, _, _ := strings.Cut(version, "-")
		for part := range strings.SplitSeq(release, ".") {
			number, _ := strconv.Atoi(part)
			parts = append(parts, number)
		}
		return parts
	}
	return slices.Compare(numbers(x), numbers(y))
}

// ZoneAttributes are the names that clusters usually give their zones, the likeliest first.
var ZoneAttributes = []string{"zone", "availability_zone", "aws_availability_zone", "logical_availability_zone", "az", "zone_id", "dc", "datacenter", "rack", "rack_id"}

const anyTier = "data"

// Tiers returns the node's data roles, sorted.
func (n *Node) Tiers() []string {
	tiers := slices.DeleteFunc(slices.Clone(n.Roles), func(role string) bool {
		return role != anyTier && !strings.HasPrefix(role, "data_")
	})
	slices.Sort(tiers)
	return tiers
}

// HoldsData is false too for a node that only caches snapshots: no move changes its disk use.
func (n *Node) HoldsData() bool {
	return slices.ContainsFunc(n.Tiers(), func(tier string) bool { return tier != "data_frozen" })
}

// InTier reports whether the node serves an Elasticsearch data tier.
func (n *Node) InTier(tier string) bool {
	return slices.Contains(n.Roles, anyTier) || slices.Contains(n.Roles, tier)
}

// ManagerEligible reports whether the node votes for, or may become, the cluster's manager.
func (n *Node) ManagerEligible() bool {
	return slices.Contains(n.Roles, "cluster_manager") || slices.Contains(n.Roles, "master")
}

// Matches reports whether the node has a value under key, as an allocation filter would judge it.
// The key is an attribute or one of the built-in names.
func (n *Node) Matches(key, value string) bool {
	published, _, _ := net.SplitHostPort(n.Transport[strings.LastIndex(n.Transport, "/")+1:])
	switch key {
	case "_id":
		return n.ID == value
	case "_name", "name":
		return matchWildcard(value, n.Name)
	case "_host":
		return matchWildcard(value, n.Host) || matchWildcard(value, n.IP)
	case "_host_ip":
		return matchWildcard(value, n.IP)
	case "_publish_ip":
		return matchWildcard(value, published)
	case "_ip":
		return matchWildcard(value, n.IP) || matchWildcard(value, published)
	case TierKey:
		return n.InTier(value)
	}
	attribute, has := n.Attributes[key]
	return has && matchWildcard(value, attribute)
}

// matchWildcard knows only "*", which matches any text.
func matchWildcard(pattern, text string) bool {
	parts := strings.Split(pattern, "*")
	if len(parts) == 1 {
		return pattern == text
	}
	text, found := strings.CutPrefix(text, parts[0])
	for _, part := range parts[1 : len(parts)-1] {
		if found {
			_, text, found = strings.Cut(text, part)
		}
	}
	return found && strings.HasSuffix(text, parts[len(parts)-1])
}
