package emulator

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// OperationKind says what an operation does, and so how long it takes.
type OperationKind string

// The kinds of operation. The values are part of the state's format.
const (
	ClusterCreate     OperationKind = "cluster-create"
	ClusterUpdate     OperationKind = "cluster-update"
	ClusterUpgrade    OperationKind = "cluster-upgrade"
	ClusterDelete     OperationKind = "cluster-delete"
	ClusterStop       OperationKind = "cluster-stop"
	ClusterStart      OperationKind = "cluster-start"
	ClusterBackground OperationKind = "cluster-background" // begun by Azure itself
	PoolCreate        OperationKind = "pool-create"
	PoolUpdate        OperationKind = "pool-update"
	PoolScale         OperationKind = "pool-scale"
	PoolUpgrade       OperationKind = "pool-upgrade"
	PoolDelete        OperationKind = "pool-delete"
	FleetCreate       OperationKind = "fleet-create"
	FleetUpdate       OperationKind = "fleet-update"
	FleetDelete       OperationKind = "fleet-delete"
	MemberCreate      OperationKind = "member-create"
	MemberUpdate      OperationKind = "member-update"
	MemberDelete      OperationKind = "member-delete"
	ArcCreate         OperationKind = "arc-create"
	ArcDelete         OperationKind = "arc-delete"
	GroupDelete       OperationKind = "group-delete"
	ProviderRegister  OperationKind = "provider-register"
	Abort             OperationKind = "abort"
)

// What a hub or a hyperscale control plane takes in place of the kind's usual time.
const (
	hubCreateTime  = 270 * time.Second
	hubDeleteTime  = 390 * time.Second
	hubJoinTime    = 38 * time.Second
	hubLeaveTime   = 18 * time.Second
	hyperscaleTime = 600 * time.Second // H2; the larger sizes take twice that
)

// recordedDurations are medians, or the middle of the range where few were
// recorded. The last three are estimates.
func recordedDurations() map[OperationKind]time.Duration {
	const s = time.Second
	return map[OperationKind]time.Duration{
		ClusterCreate: 297 * s, ClusterUpdate: 111 * s, ClusterUpgrade: 994 * s, ClusterDelete: 182 * s,
		ClusterStop: 106 * s, ClusterStart: 258 * s, ClusterBackground: 30 * s,
		PoolCreate: 209 * s, PoolUpdate: 8 * s, PoolScale: 113 * s, PoolUpgrade: 580 * s, PoolDelete: 50 * s,
		FleetCreate: s, FleetUpdate: s, FleetDelete: 5 * s,
		MemberCreate: 7 * s, MemberUpdate: 7 * s, MemberDelete: 7 * s,
		ArcCreate: 7 * s, ArcDelete: 7 * s,
		GroupDelete: 45 * s, ProviderRegister: 10 * s, Abort: 10 * s,
	}
}

func operationKindNames() []string {
	var names []string
	for k := range recordedDurations() {
		names = append(names, string(k))
	}
	slices.Sort(names)
	return names
}

func (k OperationKind) deletes() bool { return strings.HasSuffix(string(k), "-delete") }

// duration gives how long an operation takes. A recorded time of zero means the kind's usual one.
func (o *Options) duration(k OperationKind, recorded time.Duration) time.Duration {
	if d, stated := o.Durations[k]; stated {
		return d
	}
	if o.RealDurations {
		return cmp.Or(recorded, recordedDurations()[k])
	}
	d := cmp.Or(o.Duration, quickDuration)
	if k == ClusterBackground || k == ProviderRegister || k == Abort {
		return min(d, recordedDurations()[k]) // side effects stay brief
	}
	return d
}
