package live

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const password = "throw-away"

var leastRole = []string{"collection-admin-read", "collection-admin-edit", "metrics-read", "config-read"}

// secure adds the user sra, who has the least role, and a user without-P for each of its permissions.
// It returns the function that opens the cluster again.
func (c *cluster) secure() (open func()) {
	const salt = "salt"
	once := sha256.Sum256([]byte(salt + password))
	twice := sha256.Sum256(once[:])
	hash := base64.StdEncoding.EncodeToString(twice[:]) + " " + base64.StdEncoding.EncodeToString([]byte(salt))
	type object = map[string]any
	credentials, roles, permissions := object{"sra": hash}, object{"sra": leastRole}, []object{}
	for i, name := range leastRole {
		credentials["without-"+name], roles["without-"+name] = hash, slices.Delete(slices.Clone(leastRole), i, i+1)
		permissions = append(permissions, object{"name": name, "role": name})
	}
	upload := func(security object, wantOpen bool) {
		text, err := json.Marshal(security)
		c.check(errors.Join(err, os.WriteFile(filepath.Join(c.work, "security.json"), text, 0o666)))
		c.script("secure", filepath.Join(c.work, "security.json"))
		for _, node := range nodes {
			c.await(func() error {
				if err := call("http://"+c.address(node)+"/solr/admin/collections?action=LIST", "", nil); (err == nil) != wantOpen {
					return fmt.Errorf("node %s has not read security.json: %w", node, err)
				}
				return nil
			})
		}
	}
	upload(object{
		"authentication": object{"class": "solr.BasicAuthPlugin", "credentials": credentials},
		"authorization": object{
			"class": "solr.RuleBasedAuthorizationPlugin", "user-role": roles,
			"permissions": append(permissions, object{"name": "all", "role": "admin"}),
		},
	}, false)
	return func() { upload(object{}, true) }
}

// Both replicas of each shard must move. A leader that went first could hand its role to the replica
// that is about to move, and the shard would have two elections.
func TestLeastRoleMovesFollowersFirst(t *testing.T) {
	c := connect(t)
	c.clear()
	for name, order := range map[string][]string{"x": {"2", "4"}, "y": {"4", "2"}} {
		c.admin("CREATE&collection.configName=sra&numShards=1&replicationFactor=1&name="+name+"&createNodeSet="+c.name(order[0]), nil)
		c.admin("ADDREPLICA&waitForFinalState=true&shard=shard1&collection="+name+"&node="+c.name(order[1]), nil)
	}
	defer c.secure()()
	t.Setenv("SRA_PASSWORD", password)
	job := []string{"rebalance", "--url", c.url, "--dir", "job", "--yes", "--drain", c.address("2") + "," + c.address("4")}
	for _, permission := range leastRole {
		t.Setenv("SRA_USER", "without-"+permission)
		if said, err := c.sra(job...).CombinedOutput(); err == nil || !strings.Contains(string(said), "nothing was changed: "+permission+"\n") {
			t.Errorf("without %s, the job ended with %v:\n%s", permission, err, said)
		}
	}
	t.Setenv("SRA_USER", "sra")
	t.Log(c.execute(c.sra(job...)))

	log, err := os.ReadFile(filepath.Join(c.work, "job", "audit.jsonl"))
	c.check(err)
	sources := map[string][]string{}
	for line := range strings.Lines(string(log)) {
		var record struct{ Msg, Shard, From string }
		c.check(json.Unmarshal([]byte(line), &record))
		if record.Msg == "move started" {
			sources[record.Shard] = append(sources[record.Shard], record.From)
		}
	}
	if two, four := c.name("2"), c.name("4"); !slices.Equal(sources["x/shard1"], []string{four, two}) || !slices.Equal(sources["y/shard1"], []string{two, four}) {
		t.Errorf("the replicas left in the order %q", sources)
	}
}
