package emulator

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// The names directly under a cluster's and a pool's properties at the default
// API versions, for Options.StrictFields.
const (
	clusterFields = `aadProfile addonProfiles agentPoolProfiles aiToolchainOperatorProfile apiServerAccessProfile autoScalerProfile
	autoUpgradeProfile azureMonitorProfile azurePortalFQDN bootstrapProfile controlPlaneScalingProfile creationData
	currentKubernetesVersion disableLocalAccounts diskEncryptionSetID dnsPrefix enableFIPS enableNamespaceResources
	enableRBAC fqdn fqdnSubdomain healthMonitorProfile hostedSystemProfile httpProxyConfig identityProfile
	ingressProfile kubernetesVersion linuxProfile maxAgentPools metricsProfile networkProfile nodeDisruptionProfile
	nodeProvisioningProfile nodeResourceGroup nodeResourceGroupProfile oidcIssuerProfile podIdentityProfile powerState
	privateFQDN privateLinkResources provisioningState publicNetworkAccess resourceUID schedulerProfile securityProfile
	serviceMeshProfile servicePrincipalProfile status storageProfile supportPlan upgradeSettings windowsProfile
	workloadAutoScalerProfile controlPlanePluginProfiles`
	poolFields = `artifactStreamingProfile availabilityZones capacityReservationGroupID count creationData currentOrchestratorVersion
	eTag enableAutoScaling enableEncryptionAtHost enableFIPS enableNodePublicIP enableOSDiskFullCaching enableUltraSSD
	gatewayProfile gpuInstanceProfile gpuProfile hostGroupID kubeletConfig kubeletDiskType linuxOSConfig
	localDNSProfile maxCount maxPods messageOfTheDay minCount mode networkProfile nodeImageVersion
	nodeInitializationTaints nodeLabels nodePublicIPPrefixID nodeTaints orchestratorVersion osDiskSizeGB osDiskType
	osSKU osType podIPAllocationMode podSubnetID powerState preparedImageSpecificationProfile provisioningState
	proximityPlacementGroupID scaleDownMode scaleSetEvictionPolicy scaleSetPriority securityProfile spotMaxPrice status
	tags type upgradeSettings upgradeSettingsBlueGreen upgradeStrategy virtualMachineNodesStatus virtualMachinesProfile
	vmSize vnetSubnetID windowsProfile workloadRuntime`
)

func (c *call) checkKnownFields(properties object, known string) *reply {
	if !c.options.StrictFields {
		return nil
	}
	names := strings.Fields(known)
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if !slices.ContainsFunc(names, func(known string) bool { return strings.EqualFold(known, name) }) {
			return unknownField(name)
		}
	}
	return nil
}

// checkType refuses a stated field that is no T, as AKS's decoder does.
func checkType[T any](tree object, paths ...string) *reply {
	for _, path := range paths {
		value := get(tree, path)
		if _, fits := value.(T); value != nil && !fits {
			return wrongType(path)
		}
	}
	return nil
}

func checkIntegers(tree object, paths ...string) *reply {
	for _, path := range paths {
		value := get(tree, path)
		n, _ := value.(json.Number)
		if _, err := n.Int64(); value != nil && err != nil {
			return wrongType(path)
		}
	}
	return nil
}

// checkStrings refuses a list or map that holds anything but strings.
func checkStrings(tree object, paths ...string) *reply {
	for _, path := range paths {
		for _, value := range slices.AppendSeq(slices.Clone(items(tree, path)), maps.Values(child(tree, path))) {
			if _, isText := value.(string); value != nil && !isText {
				return wrongType(path)
			}
		}
	}
	return nil
}

func wrongType(path string) *reply {
	return aksError(http.StatusBadRequest, "UnmarshalError",
		"Invalid request body. UnmarshalEntity encountered error: json: cannot unmarshal the value of field %s.", path)
}

func checkEnum(tree object, path string, values ...string) *reply {
	if value := text(tree, path); value != "" && !slices.Contains(values, value) {
		return invalidParameter("The value '%s' of parameter %s is invalid. Allowed values are: %s.", value, path, strings.Join(values, ", "))
	}
	return nil
}

// checkFixed refuses a change to a field that is fixed after create.
func checkFixed(prefix string, live, draft object, paths ...string) *reply {
	for _, path := range paths {
		if !sameValue(get(live, path), get(draft, path)) {
			return changeNotAllowed(prefix + path)
		}
	}
	return nil
}

func changeNotAllowed(path string) *reply {
	return aksError(http.StatusBadRequest, "PropertyChangeNotAllowed", "Changing property '%s' is not allowed.", path)
}
