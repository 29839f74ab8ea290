package emulator

import (
	"maps"
	"slices"
)

const (
	defaultVMSize = "Standard_D4ds_v5"
	spotLabel     = "kubernetes.azure.com/scalesetpriority"
	// firstWritableImage is the API version from which nodeImageVersion can roll a pool back.
	firstWritableImage = "2026-04-01"
)

const poolDefaults = `{
	"osDiskSizeGB": 128, "osDiskType": "Managed", "kubeletDiskType": "OS", "type": "VirtualMachineScaleSets",
	"scaleDownMode": "Delete", "powerState": {"code": "Running"}, "mode": "User", "osType": "Linux",
	"enableAutoScaling": false, "enableNodePublicIP": false, "enableFIPS": false,
	"securityProfile": {"sshAccess": "LocalUser", "enableVTPM": false, "enableSecureBoot": false}
}`

// applyToPool lays a request over a pool's properties and fills in and rewrites as AKS does.
func (c *call) applyToPool(pool, requested, cluster object) {
	requested = maps.Clone(requested)
	unset(requested, "provisioningState", "status", "eTag", "currentOrchestratorVersion", "virtualMachineNodesStatus")
	if c.version < firstWritableImage {
		unset(requested, "nodeImageVersion")
	}
	maps.DeleteFunc(requested, func(name string, value any) bool {
		return value == "" || (value == number(0) && (name == "osDiskSizeGB" || name == "maxPods"))
	})
	if requested["virtualMachinesProfile"] != nil {
		unset(pool, "virtualMachinesProfile") // manual and automatic scaling exclude each other
	}
	overlay(pool, requested)
	prune(pool)
	fill(pool, literal(poolDefaults))
	respell(pool, "osType", "Linux", "Windows")
	respell(pool, "osSKU", osSKUs()...)
	respell(pool, "scaleSetPriority", "Spot", "Regular")
	respell(pool, "securityProfile.sshAccess", "LocalUser", "Disabled", "EntraId")

	if textIs(pool, "osType", "Windows") {
		setDefault(pool, "osSKU", "Windows2022")
	}
	setDefault(pool, "osSKU", "Ubuntu")
	setDefault(pool, "nodeImageVersion", nodeImage(text(pool, "osSKU")))
	setDefault(pool, "maxPods", number(defaultMaxPods(pool, cluster)))
	setDefault(pool, "orchestratorVersion", cluster["kubernetesVersion"])
	pool["currentOrchestratorVersion"] = runningVersion(text(pool, "orchestratorVersion"),
		text(pool, "currentOrchestratorVersion"), text(cluster, "currentKubernetesVersion"))
	addPriorityDefaults(pool)
	addSizeDefaults(pool)
}

func osSKUs() []string {
	return []string{
		"Ubuntu", "Ubuntu2204", "Ubuntu2404", "AzureLinux", "AzureLinux3", "AzureContainerLinux", "CBLMariner", "Mariner", "Flatcar",
		"AzureLinuxOSGuard", "AzureLinux3OSGuard", "Windows2019", "Windows2022", "Windows2025", "WindowsAnnual",
	}
}

func nodeImage(osSKU string) string { return "AKS" + osSKU + "-gen2containerd-202612.01.0" }

func defaultMaxPods(pool, cluster object) int {
	switch {
	case textIs(cluster, "networkProfile.networkPluginMode", "overlay"):
		return 250
	case textIs(cluster, "networkProfile.networkPlugin", "azure") && pool["podSubnetID"] == nil:
		return 30
	}
	return 110
}

func isSpot(pool object) bool { return textIs(pool, "scaleSetPriority", "Spot") }

func addPriorityDefaults(pool object) {
	if !isSpot(pool) {
		if priority := text(pool, "scaleSetPriority"); priority == "" || priority == "Regular" {
			unset(pool, "scaleSetPriority", "scaleSetEvictionPolicy", "spotMaxPrice")
		}
		fill(pool, object{"upgradeSettings": object{"maxSurge": "10%", "maxUnavailable": "0"}})
		return
	}
	fill(pool, object{"scaleSetEvictionPolicy": "Delete", "spotMaxPrice": number(-1), "nodeLabels": object{}})
	child(pool, "nodeLabels")[spotLabel] = "spot"
	include(pool, "nodeTaints", spotLabel+"=spot:NoSchedule")
}

func addSizeDefaults(pool object) {
	if !enabled(pool, "enableAutoScaling") {
		unset(pool, "minCount", "maxCount")
	}
	if pool["virtualMachinesProfile"] == nil {
		setDefault(pool, "vmSize", defaultVMSize)
		setDefault(pool, "count", number(max(integer(pool, "minCount"), 1)))
		return
	}
	var nodes []any
	for _, profile := range scaleProfiles(pool) {
		nodes = append(nodes, object{"size": profile["size"], "count": number(max(integer(profile, "count"), integer(profile, "minCount")))})
	}
	pool["virtualMachineNodesStatus"] = nodes
}

// scaleProfiles gives the sizes of a VirtualMachines pool. By API version,
// autoscale is one profile or a list of them.
func scaleProfiles(pool object) []object {
	scale := child(pool, "virtualMachinesProfile.scale")
	var profiles []object
	for _, item := range slices.Concat(items(scale, "manual"), items(scale, "autoscale"), []any{scale["autoscale"]}) {
		if profile, isObject := item.(object); isObject {
			profiles = append(profiles, profile)
		}
	}
	return profiles
}
