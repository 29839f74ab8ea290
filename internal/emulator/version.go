package emulator

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	defaultVersion = "1.35"
	newestMinor    = 37
	oldestMinor    = 32
	// latestPatch is what a version without a patch resolves to, in every minor.
	latestPatch = "6"
)

// parseVersion gives the two or three numbers of a Kubernetes version, or nil.
func parseVersion(version string) []int {
	var numbers []int
	for part := range strings.SplitSeq(version, ".") {
		n, err := strconv.ParseUint(part, 10, 16)
		if err != nil {
			return nil
		}
		numbers = append(numbers, int(n))
	}
	if len(numbers) != 2 && len(numbers) != 3 {
		return nil
	}
	return numbers
}

func compareVersions(a, b string) int { return slices.Compare(parseVersion(a), parseVersion(b)) }

func minorOf(version string) int {
	if numbers := parseVersion(version); numbers != nil {
		return numbers[1]
	}
	return 0
}

// runningVersion resolves a requested version. A bare minor keeps the patch of
// the first of the running versions that has that minor.
func runningVersion(requested string, running ...string) string {
	if len(parseVersion(requested)) == 3 {
		return requested
	}
	for _, version := range running {
		if strings.HasPrefix(version, requested+".") {
			return version
		}
	}
	return requested + "." + latestPatch
}

func upgradesFrom(minor int) []any {
	if minor >= newestMinor {
		return []any{}
	}
	return []any{fmt.Sprintf("1.%d.%s", minor+1, latestPatch)}
}

func kubernetesVersions() object {
	var values []any
	for minor := newestMinor; minor >= oldestMinor; minor-- {
		version := fmt.Sprintf("1.%d", minor)
		values = append(values, object{
			"version": version, "isDefault": version == defaultVersion,
			"patchVersions": object{runningVersion(version): object{"upgrades": upgradesFrom(minor)}},
		})
	}
	return object{"values": values}
}

func upgradeProfile(cluster *record) object {
	running := text(cluster.body(), "properties.currentKubernetesVersion")
	upgrades := upgradesFrom(minorOf(running))
	for i, version := range upgrades {
		upgrades[i] = object{"kubernetesVersion": version}
	}
	return object{
		"id": cluster.ID + "/upgradeprofiles/default", "name": "default", "type": "Microsoft.ContainerService/managedClusters/upgradeprofiles",
		"properties": object{"controlPlaneProfile": object{"kubernetesVersion": running, "osType": "Linux", "upgrades": upgrades}},
	}
}

// poolUpgradeProfile offers the control plane's version to a pool that is behind it.
func poolUpgradeProfile(cluster, pool *record) object {
	own, plane := literal(pool.Properties), text(cluster.body(), "properties.currentKubernetesVersion")
	running := text(own, "currentOrchestratorVersion")
	properties := object{"kubernetesVersion": running, "osType": own["osType"], "latestNodeImageVersion": nodeImage(text(own, "osSKU"))}
	if compareVersions(running, plane) < 0 {
		properties["upgrades"] = []any{object{"kubernetesVersion": plane}}
	}
	return object{
		"id": pool.ID + "/upgradeProfiles/default", "name": "default",
		"type": "Microsoft.ContainerService/managedClusters/agentPools/upgradeProfiles", "properties": properties,
	}
}
