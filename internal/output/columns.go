package output

import (
	"cmp"
	"strconv"
	"strings"
)

// kindRequest is the kind of a dry run's rows.
const kindRequest = "request"

// columnsFor gives the columns that people look for in a kind, or nil.
func columnsFor(kind string) []column {
	always := func(heading string, cell func(any) string) column { return column{heading, cell, false} }
	optional := func(heading string, cell func(any) string) column { return column{heading, cell, true} }
	name := always("NAME", field("name"))
	group := always("RESOURCE GROUP", resourceGroup)
	location := always("LOCATION", field("location"))
	state := always("STATE", property("provisioningState"))
	power := optional("POWER", property("powerState", "code"))

	switch kind {
	case "cluster":
		return []column{
			name, group, location,
			always("VERSION", firstOf(property("currentKubernetesVersion"), property("kubernetesVersion"))),
			always("TIER", field("sku", "tier")),
			optional("CONTROL PLANE", property("controlPlaneScalingProfile", "scalingSize")),
			optional("NODES", clusterNodes), state, power,
			optional("FQDN", firstOf(property("fqdn"), property("privateFQDN"))),
		}
	case "nodepool":
		return []column{
			name, always("MODE", property("mode")), always("OS", property("osType")),
			always("SIZE", property("vmSize")), always("COUNT", property("count")),
			optional("AUTOSCALE", autoscaleRange), optional("PRIORITY", property("scaleSetPriority")),
			optional("ZONES", property("availabilityZones")),
			always("VERSION", firstOf(property("currentOrchestratorVersion"), property("orchestratorVersion"))),
			state, power,
		}
	case "fleet":
		return []column{
			name, group, location, always("HUB", hubKind), state,
			optional("FQDN", property("hubProfile", "fqdn")),
		}
	case "member":
		return []column{
			name, always("CLUSTER", memberCluster("managedClusters", "connectedClusters")),
			always("CLUSTER GROUP", memberCluster("resourceGroups")),
			always("UPDATE GROUP", property("group")), state,
		}
	case "arc":
		return []column{
			name, group, location, always("CONNECTIVITY", property("connectivityStatus")),
			optional("DISTRIBUTION", property("distribution")), optional("VERSION", property("kubernetesVersion")),
			optional("NODES", property("totalNodeCount")), optional("AGENT", property("agentVersion")), state,
		}
	case "group":
		return []column{name, location, state}
	case kindRequest:
		return []column{always("METHOD", field("method")), always("URL", field("url"))}
	}
	return nil
}

func property(path ...string) func(any) string {
	return field(append([]string{"properties"}, path...)...)
}

func firstOf(preferred, fallback func(any) string) func(any) string {
	return func(row any) string { return cmp.Or(preferred(row), fallback(row)) }
}

// nameAfter gives the segment of an ARM id that follows one of the given types.
func nameAfter(id string, types ...string) string {
	segments := strings.Split(strings.Trim(id, "/"), "/")
	for i := 0; i+1 < len(segments); i += 2 {
		for _, wanted := range types {
			if strings.EqualFold(segments[i], wanted) {
				return segments[i+1]
			}
		}
	}
	return ""
}

func resourceGroup(row any) string { return nameAfter(field("id")(row), "resourceGroups") }

func memberCluster(types ...string) func(any) string {
	return func(row any) string { return nameAfter(property("clusterResourceId")(row), types...) }
}

func clusterNodes(row any) string {
	pools := rowsOf(lookup(row, "properties", "agentPoolProfiles"))
	if len(pools) == 0 {
		return ""
	}
	total := 0
	for _, pool := range pools {
		if nodes, err := strconv.Atoi(field("count")(pool)); err == nil {
			total += nodes
		}
	}
	return strconv.Itoa(total)
}

func autoscaleRange(row any) string {
	if lookup(row, "properties", "enableAutoScaling") != true {
		return ""
	}
	return cmp.Or(property("minCount")(row), "0") + "-" + property("maxCount")(row)
}

func hubKind(row any) string {
	hub := lookup(row, "properties", "hubProfile")
	switch {
	case hub == nil:
		return "none"
	case lookup(hub, "apiServerAccessProfile", "enablePrivateCluster") == true:
		return "private"
	}
	return "public"
}
