package spec

import (
	"aksrest/internal/document"
	"aksrest/internal/fault"
	"aksrest/internal/resource"
)

// Variables and replicas multiply a spec as YAML aliases do. One key's value
// has the limits of a file, and the whole spec these.
const (
	mostValues = 10 * document.MaxValues
	mostBytes  = 16 * document.MaxBytes
)

type cost struct{ values, bytes int }

// budget ends a Load that has passed a limit.
type budget struct {
	overLimit    error
	origin       fault.Origin // of the value being filled in
	value, total cost
}

func (b *budget) stopped() bool { return b.overLimit != nil }

func (b *budget) stop(err error) {
	if !b.stopped() {
		b.overLimit = err
	}
}

func (b *budget) beginValue(origin fault.Origin) { b.origin, b.value = origin, cost{} }

// spend tells whether the work may go on.
func (b *budget) spend(values, bytes int) bool {
	b.value = cost{b.value.values + values, b.value.bytes + bytes}
	b.total = cost{b.total.values + values, b.total.bytes + bytes}
	switch {
	case b.stopped():
	case b.value.values > document.MaxValues || b.value.bytes > document.MaxBytes:
		b.stop(fault.Usagef("with its variables filled in, this passes the limit of %d values or %d MiB", document.MaxValues, document.MaxBytes>>20).
			At(b.origin).WithHint("use fewer variables that repeat other variables"))
	case b.total.values > mostValues || b.total.bytes > mostBytes:
		b.stop(fault.Usagef("with its variables, defaults and replicas, the spec passes the limit of %d values or %d MiB", mostValues, mostBytes>>20).
			At(b.origin).WithHint("split the spec"))
	}
	return !b.stopped()
}

// reach tells whether a value may be nested so deep.
func (b *budget) reach(depth int) bool {
	if depth > document.MaxDepth {
		b.stop(fault.Usagef("with its variables filled in, this is nested deeper than the limit of %d", document.MaxDepth).
			At(b.origin).WithHint("use fewer variables inside variables"))
	}
	return !b.stopped()
}

// count adds copies times each to the resources that the spec will have.
func (l *loader) count(copies, each int, origin fault.Origin) {
	if copies > (resource.MostResources-l.counted)/each {
		l.vars.stop(fault.Usagef("with this, the spec has more than the limit of %d resources", resource.MostResources).At(origin).
			WithHint("lower replicas, or split the spec"))
		return
	}
	l.counted += copies * each
}

// ownGrants counts the role assignments of a cluster that no other entry can
// share. The rest are known only once the builder has made them.
func ownGrants(cluster []document.Field) int {
	grants := find(cluster, "role-assignment", "role-assignments")
	if grants == nil {
		return 0
	}
	ownPrincipal := map[string]bool{
		"kubelet":       find(cluster, "assign-kubelet-identity") == nil,
		"control-plane": find(cluster, "assign-identity") == nil,
	}
	distinct := map[[3]string]bool{}
	for _, grant := range grants.Items {
		role, scope, principal := textOf(grant.Get("role")), textOf(grant.Get("scope")), textOf(grant.Get("principal"))
		if scope == resource.Cluster || ownPrincipal[principal] {
			distinct[[3]string{role, scope, principal}] = true
		}
	}
	return len(distinct)
}
