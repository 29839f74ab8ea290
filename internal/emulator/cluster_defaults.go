package emulator

import (
	"fmt"
	"slices"
	"strings"
)

// hostSuffix keeps a kubeconfig from the emulator from naming a real host.
const hostSuffix = ".azmk8s.invalid"

const clusterDefaults = `{
	"kind": "Base",
	"sku": {"name": "Base", "tier": "Free"},
	"properties": {
		"powerState": {"code": "Running"},
		"servicePrincipalProfile": {"clientId": "msi"},
		"enableRBAC": true,
		"enableFIPS": false,
		"supportPlan": "KubernetesOfficial",
		"maxAgentPools": 100,
		"networkProfile": {
			"networkPolicy": "none", "loadBalancerSku": "standard", "outboundType": "loadBalancer",
			"serviceCidr": "10.0.0.0/16", "dnsServiceIP": "10.0.0.10", "ipFamilies": ["IPv4"], "podLinkLocalAccess": "IMDS"
		},
		"autoUpgradeProfile": {"nodeOSUpgradeChannel": "NodeImage"},
		"securityProfile": {},
		"workloadAutoScalerProfile": {},
		"storageProfile": {"diskCSIDriver": {"enabled": true}, "fileCSIDriver": {"enabled": true}, "snapshotController": {"enabled": true}},
		"oidcIssuerProfile": {"enabled": false},
		"metricsProfile": {"costAnalysis": {"enabled": false}},
		"controlPlanePluginProfiles": {"karpenter": {"enableV2": true}},
		"nodeProvisioningProfile": {"mode": "Manual", "defaultNodePools": "Auto"},
		"bootstrapProfile": {"artifactSource": "Direct"},
		"hostedSystemProfile": {"enabled": false}
	}
}`

// draftCluster gives the cluster as the request would leave it, without its pools.
// live is nil for a new one.
func (c *call) draftCluster(cluster *record, live object) object {
	unset(c.body, "id", "name", "type", "eTag", "systemData")
	c.body["location"] = c.location()
	unset(child(c.body, "properties"),
		"agentPoolProfiles", "provisioningState", "powerState", "status", "currentKubernetesVersion", "maxAgentPools",
		"fqdn", "privateFQDN", "azurePortalFQDN", "resourceUID", "oidcIssuerProfile.issuerURL",
		"networkProfile.loadBalancerProfile.effectiveOutboundIPs",
		"windowsProfile.adminPassword", "servicePrincipalProfile.secret", "aadProfile.serverAppSecret")
	if get(c.body, "properties.kubernetesVersion") == "" {
		unset(c.body, "properties.kubernetesVersion")
	}
	body := c.envelope(cluster, "Microsoft.ContainerService/ManagedClusters")
	if live != nil {
		body = cluster.body()
	}
	overlay(body, c.body)
	prune(body)
	setDefault(body, "properties", object{})
	properties := child(body, "properties")
	if live == nil {
		c.addBirthDefaults(properties, text(body, "location"))
	}
	if textIs(body, "sku.name", "Automatic") {
		fill(body, literal(`{"sku": {"tier": "Standard"}, "properties": {"nodeProvisioningProfile": {"mode": "Auto"}}}`))
	}
	fill(body, literal(clusterDefaults))
	respell(body, "sku.name", "Base", "Automatic")
	respell(body, "sku.tier", "Free", "Standard", "Premium")
	addNetworkDefaults(child(properties, "networkProfile"))
	addDerived(body)
	return body
}

// addBirthDefaults adds what is decided once, when the cluster is made.
func (c *call) addBirthDefaults(properties object, region string) {
	properties["resourceUID"] = strings.ReplaceAll(c.newID(), "-", "")[:24]
	setDefault(properties, "kubernetesVersion", defaultVersion)
	setDefault(properties, "nodeResourceGroup", fmt.Sprintf("MC_%s_%s_%s", c.parts[3], c.name(), region))
	if properties["fqdnSubdomain"] == nil {
		setDefault(properties, "dnsPrefix", "aks")
	}
	switch {
	case text(properties, "networkProfile.networkPlugin") == "":
		fill(properties, object{"networkProfile": object{"networkPlugin": "azure", "networkPluginMode": "overlay"}})
	case textIs(properties, "networkProfile.networkPlugin", "azure"):
		fill(properties, object{"windowsProfile": object{"adminUsername": "azureuser", "enableCSIProxy": true}})
	}
}

func addNetworkDefaults(network object) {
	if textIs(network, "networkPlugin", "azure") {
		setDefault(network, "networkDataplane", "azure")
	}
	if textIs(network, "networkPluginMode", "overlay") || textIs(network, "networkPlugin", "kubenet") {
		setDefault(network, "podCidr", "10.244.0.0/16")
	}
	dualStack := slices.Contains(items(network, "ipFamilies"), "IPv6")
	for field, ipv6 := range map[string]string{"podCidr": "fd12:3456:789a::/64", "serviceCidr": "fd12:3456:789a:1::/108"} {
		if network[field] == nil {
			continue
		}
		ranges := items(network, field+"s")
		if len(ranges) <= 1 {
			ranges = []any{network[field]}
		}
		if dualStack && len(ranges) == 1 {
			ranges = append(ranges, ipv6)
		}
		network[field+"s"] = ranges
	}
	setDefault(network, "loadBalancerProfile.backendPoolType", "nodeIPConfiguration")
	respell(network, "loadBalancerProfile.backendPoolType", "nodeIPConfiguration", "nodeIP")
	balancer := child(network, "loadBalancerProfile")
	if textIs(network, "outboundType", "loadBalancer") && balancer["outboundIPs"] == nil && balancer["outboundIPPrefixes"] == nil {
		setDefault(balancer, "managedOutboundIPs.count", number(1))
	}
}

// addDerived sets the members that AKS works out from the others.
func addDerived(body object) {
	properties, region := child(body, "properties"), text(body, "location")
	uid := text(properties, "resourceUID")
	host := strings.ToLower(text(properties, "dnsPrefix")+text(properties, "fqdnSubdomain")) + "-" + uid[:min(len(uid), 8)]
	properties["fqdn"] = host + ".hcp." + region + hostSuffix
	properties["azurePortalFQDN"] = host + ".portal.hcp." + region + hostSuffix
	properties["currentKubernetesVersion"] = runningVersion(text(properties, "kubernetesVersion"), text(properties, "currentKubernetesVersion"))
	if enabled(properties, "apiServerAccessProfile.enablePrivateCluster") {
		properties["privateFQDN"] = host + ".privatelink." + region + hostSuffix
		fill(properties, object{"apiServerAccessProfile": object{"privateDNSZone": "system", "enablePrivateClusterPublicFQDN": true}})
	}
	if enabled(properties, "oidcIssuerProfile.enabled") {
		set(properties, "oidcIssuerProfile.issuerURL", "https://"+region+".oic"+hostSuffix+"/"+Tenant+"/"+derivedID(uid)+"/")
	}
	if properties["aadProfile"] != nil {
		setDefault(properties, "aadProfile.tenantID", Tenant)
	}
	if properties["httpProxyConfig"] != nil {
		include(properties, "httpProxyConfig.noProxy", "localhost", "127.0.0.1", "168.63.129.16", "konnectivity", text(properties, "fqdn"))
	}
}

// addProvisioned adds what exists only once a cluster has come up.
func (c *cloud) addProvisioned(body object) {
	properties := child(body, "properties")
	nodeGroup := subscriptionOf(text(body, "id")) + "/resourcegroups/" + text(properties, "nodeResourceGroup")
	if body["identity"] != nil && get(properties, kubeletField) == nil {
		set(properties, kubeletField, object{
			"resourceId": nodeGroup + "/providers/" + identityType + "/" + text(body, "name") + "-agentpool",
			"clientId":   c.newID(), "objectId": c.newID(),
		})
	}
	if balancer := child(properties, "networkProfile.loadBalancerProfile"); balancer["managedOutboundIPs"] != nil {
		address := nodeGroup + "/providers/Microsoft.Network/publicIPAddresses/" + derivedID(nodeGroup)
		balancer["effectiveOutboundIPs"] = []any{object{"id": address}}
	}
}
