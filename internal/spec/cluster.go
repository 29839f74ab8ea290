package spec

import (
	"slices"
	"strings"

	"aksrest/internal/body"
	"aksrest/internal/document"
	"aksrest/internal/param"
	"aksrest/internal/resource"
)

// cluster is one replica of a cluster's entry.
type cluster struct {
	resource.Input
	managed     bool // else only its id is known, and perhaps not all of that
	offLimits   bool // its membership is not to be pruned
	vague       bool // it is not known how many replicas its entry has
	memberName  string
	member      *resource.Input // without its id
	sparedPools func(body.Object) bool
}

func (l *loader) cluster(x *expansion, c clusterItem, id resource.ID, index replica) cluster {
	made := cluster{
		Input:   resource.Input{ID: id, Origin: c.origin},
		managed: c.enabled && isComplete(id), offLimits: !c.enabled || c.existing, vague: c.vague,
	}
	if x.fleet != nil {
		made.memberName = textOf(l.scalar(c.entry, "member-name", index))
	}
	if !c.enabled {
		return made
	}
	itself := c.item
	itself.entry = c.only(func(decl *param.Decl) bool {
		return !l.describesMember(decl) && (!c.existing || l.concernsExisting(decl))
	})
	if c.existing {
		made.Input = l.input(resource.Cluster, itself, id, index, nil)
		made.Goal = resource.ToExist
	} else if made.managed {
		made.Input = l.located(x, resource.Cluster, itself, id, index)
		made.InlinePools = c.inline
	}
	tags := l.tags(c.entry, index)
	made.Pools = l.pools(c, index, tags)
	if !c.existing {
		l.describeDefaultPool(&made.Input, c, index, tags)
	}
	if l.Prune && !c.existing {
		made.sparedPools = l.sparedPools(c, index)
	}
	if c.joins {
		made.member = &resource.Input{
			Goal: resource.ToApply, Origin: c.origin,
			Fields: append(l.parameters(c.only(l.describesMember), index), fieldOf("member-cluster-id", textNode(l.clusterPath(id), c.origin))),
		}
		if name, stated := c.last("member-name"); stated {
			made.member.Origin = name.Origin
		}
	}
	return made
}

func (l *loader) clusterPath(id resource.ID) string {
	return l.builder.Catalog.Kind(resource.Cluster).Path(id)
}

// index gives ${index} in a pool's ith copy: its own if it has replicas, and else its cluster's.
func (p poolItem) index(i int, ofCluster replica) replica {
	if p.replicated {
		return nth(i)
	}
	return ofCluster
}

func (l *loader) pools(c clusterItem, ofCluster replica, tags *document.Node) []resource.Input {
	var pools []resource.Input
	for _, pool := range c.pools {
		previous := ""
		for i := 0; pool.enabled && i < pool.replicas && !l.vars.stopped(); i++ {
			index := pool.index(i, ofCluster)
			name := l.name(pool.item, index)
			if name == previous {
				l.refuseTwins(pool.item, name)
				break
			}
			previous = name
			in := l.input(resource.Nodepool, pool.item, resource.ID{Name: name}, index, mergeCaseless(tags, l.value(pool.entry, "tags", index)))
			if windows := states(in, "os-type", "osType", "Windows"); pool.shorten && len(name) > resource.LongestPoolName(windows) {
				in.ID.Name = resource.ShortPoolName(name, windows)
				l.findings.Notef("node pool %s is shortened to %s", name, in.ID.Name)
			}
			pools = append(pools, in)
		}
	}
	return pools
}

func find(fields []document.Field, keys ...string) *document.Node {
	for _, field := range fields {
		if slices.Contains(keys, field.Key) {
			return field.Value
		}
	}
	return nil
}

// states tells whether a pool has a value, by its key or as a property in its template or an inline body.
func states(pool resource.Input, key, property, value string) bool {
	stated := find(pool.Fields, key)
	for _, overlay := range []*document.Node{find(pool.Fields, "template"), find(pool.Fields, "body", "patch")} {
		if overlay == nil {
			continue
		}
		for _, patch := range param.Words(overlay) {
			if node := patch.Get("properties").Get(property); node != nil && !strings.Contains(node.Text, "${") {
				stated = node
			}
		}
	}
	return strings.EqualFold(textOf(stated), value)
}

// describeDefaultPool covers the pool that the builder gives a cluster that
// lists no System pool. Beside listed pools it takes only the defaults that all
// pools must share: the others are likely meant for workloads.
func (l *loader) describeDefaultPool(in *resource.Input, c clusterItem, index replica, tags *document.Node) {
	hosted, _ := param.ParseSwitch(textOf(find(in.Fields, "enable-hosted-system")))
	if hosted || find(in.Fields, "template") != nil ||
		slices.ContainsFunc(in.Pools, func(pool resource.Input) bool { return states(pool, "mode", "mode", "System") }) {
		return
	}
	if len(in.Pools) > 0 && find(in.Fields, "nodepool-name") == nil {
		l.findings.Notef("no pool has the mode System, so a new cluster also gets the default pool nodepool1")
	}
	// On the cluster these go by other names, under which its own keys win.
	var inherited entry
	for _, s := range c.poolDefaults {
		if len(s.decl.OnCluster) > 0 && (len(in.Pools) == 0 || s.decl.Name == "tags" || strings.HasSuffix(s.decl.Name, "-subnet-id")) {
			if s.Key != s.decl.Off {
				s.Key = s.decl.OnCluster[0]
			}
			s.decl = l.keys.cluster.Find(s.decl.OnCluster[0])
			inherited = append(inherited, s)
		}
	}
	isInherited := func(decl *param.Decl) bool {
		_, found := inherited.last(decl.Name)
		return found || decl.Name == "nodepool-tags"
	}
	merged := slices.Concat(inherited, c.only(isInherited))
	in.Fields = slices.DeleteFunc(in.Fields, func(field document.Field) bool { return isInherited(l.keys.cluster.Find(field.Key)) })
	in.Fields = append(in.Fields, l.parameters(merged.only(func(decl *param.Decl) bool { return decl.Name != "nodepool-tags" }), index)...)
	if tags = mergeCaseless(tags, l.value(merged, "nodepool-tags", index)); !isUnset(tags) {
		in.Fields = append(in.Fields, fieldOf("nodepool-tags", tags))
	}
}

// memberNames gives each cluster's name in the fleet. Clusters that are switched
// off or stay out count too, so that no switch renames another's member.
func (l *loader) memberNames(clusters []cluster) []string {
	names, wanted := make([]string, len(clusters)), map[string]int{}
	for i, c := range clusters {
		if names[i] = c.memberName; names[i] == "" {
			names[i] = resource.MemberName(c.ID.Name)
		}
		wanted[names[i]]++
	}
	for i, c := range clusters {
		if c.memberName == "" && wanted[names[i]] > 1 {
			names[i] = resource.DistinctMemberName(l.clusterPath(c.ID))
		}
	}
	return names
}
