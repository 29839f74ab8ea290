package emulator

import (
	"cmp"
	"net/http"
	"net/netip"
	"slices"
)

const firstHyperscaleVersion = "2026-01-02"

// checkClusterRequest makes the checks of AKS's decoder.
func (c *call) checkClusterRequest() *reply {
	properties := child(c.body, "properties")
	if properties[hyperscaleField] != nil && (!c.preview() || c.version < firstHyperscaleVersion) {
		return unknownField(hyperscaleField)
	}
	if !isName(c.name(), 63, lettersAndDigits, "-_") {
		return invalidParameter("The cluster name '%s' is invalid: use 1 to 63 letters, digits, hyphens and underscores, with a letter or digit at both ends.", c.name())
	}
	return cmp.Or(
		c.checkKnownFields(properties, clusterFields),
		checkType[object](c.body, "sku", "identity", "identity.userAssignedIdentities"),
		checkType[object](properties, "networkProfile", "networkProfile.loadBalancerProfile"),
		checkType[[]any](properties, "agentPoolProfiles"),
		checkType[string](properties, "kubernetesVersion", "dnsPrefix", "nodeResourceGroup"),
		checkType[bool](properties, "enableRBAC", "disableLocalAccounts", "apiServerAccessProfile.enablePrivateCluster"),
	)
}

func checkCluster(body object) *reply {
	properties := child(body, "properties")
	switch prefix, version := text(properties, "dnsPrefix"), text(properties, "kubernetesVersion"); {
	case prefix != "" && !isName(prefix, 54, lettersAndDigits, "-"):
		return invalidParameter("The value of parameter dnsPrefix is invalid: '%s' must be 1 to 54 letters, digits and inner hyphens.", prefix)
	case parseVersion(version) == nil:
		return invalidParameter("The value of parameter kubernetesVersion is invalid: '%s' is not a version.", version)
	case len([]rune(text(properties, "nodeResourceGroup"))) > 80:
		return invalidParameter("The length of the node resource group name is too long. The maximum length is 80.")
	case textIs(properties, "supportPlan", "AKSLongTermSupport") && !textIs(body, "sku.tier", "Premium"):
		return invalidParameter("Support plan AKSLongTermSupport needs the Premium tier.")
	case properties["linuxProfile"] != nil && len(items(properties, "linuxProfile.ssh.publicKeys")) == 0:
		return invalidParameter("Required parameter linuxProfile.ssh.publicKeys is missing (null).")
	}
	return cmp.Or(
		checkEnum(body, "sku.tier", "Free", "Standard", "Premium", "Paid"),
		checkHyperscale(body),
		checkNetwork(child(properties, "networkProfile")),
	)
}

func checkHyperscale(body object) *reply {
	properties := child(body, "properties")
	switch {
	case properties[hyperscaleField] == nil:
		return nil
	case textIs(body, "sku.tier", "Free"):
		return invalidParameter("%s needs the Standard or Premium tier.", hyperscaleField)
	case compareVersions(text(properties, "currentKubernetesVersion"), "1.33.0") < 0:
		return invalidParameter("%s needs Kubernetes 1.33.0 or later.", hyperscaleField)
	}
	return checkEnum(properties, hyperscaleField+".scalingSize", "H2", "H4", "H8")
}

func checkNetwork(network object) *reply {
	if textIs(network, "networkPluginMode", "overlay") && !textIs(network, "networkPlugin", "azure") {
		return invalidParameter("networkProfile.networkPluginMode overlay needs the network plugin azure.")
	}
	services, err := netip.ParsePrefix(text(network, "serviceCidr"))
	if err != nil {
		return invalidParameter("The value of parameter networkProfile.serviceCidr is not a CIDR.")
	}
	if network["podCidr"] == nil {
		return nil
	}
	pods, err := netip.ParsePrefix(text(network, "podCidr"))
	if err != nil {
		return invalidParameter("The value of parameter networkProfile.podCidr is not a CIDR.")
	}
	if pods.Overlaps(services) {
		return aksError(http.StatusBadRequest, "PodCidrOverlapServiceCidr", "The pod CIDR %s overlaps the service CIDR %s.", pods, services)
	}
	return nil
}

// checkClusterChange lets a new cluster pass.
func checkClusterChange(liveBody, body object) *reply {
	if liveBody == nil {
		return nil
	}
	live, draft := child(liveBody, "properties"), child(body, "properties")
	for _, field := range []string{"windowsProfile", hyperscaleField} {
		if live[field] == nil && draft[field] != nil {
			return changeNotAllowed(field)
		}
	}
	if enabled(live, "oidcIssuerProfile.enabled") && !enabled(draft, "oidcIssuerProfile.enabled") {
		return changeNotAllowed("oidcIssuerProfile.enabled")
	}
	from, to := text(live, "currentKubernetesVersion"), text(draft, "currentKubernetesVersion")
	skips := minorOf(to) > minorOf(from)+1 && !textIs(draft, "supportPlan", "AKSLongTermSupport")
	if skips || compareVersions(to, from) < 0 {
		return notAllowed("Upgrading Kubernetes version %s to %s is not allowed.", from, to)
	}
	if live["linuxProfile"] != nil && !sameValue(get(live, "linuxProfile.adminUsername"), get(draft, "linuxProfile.adminUsername")) {
		return changeNotAllowed("linuxProfile.adminUsername")
	}
	return cmp.Or(
		checkFixed("", liveBody, body, "extendedLocation"),
		checkFixed("", live, draft, "dnsPrefix", "fqdnSubdomain", "nodeResourceGroup", "enableRBAC", "diskEncryptionSetID",
			"windowsProfile.adminUsername", "apiServerAccessProfile.enablePrivateCluster", "apiServerAccessProfile.privateDNSZone",
			"networkProfile.serviceCidr", "networkProfile.dnsServiceIP", "networkProfile.ipFamilies", "networkProfile.loadBalancerSku"),
	)
}

// needsSystemPool is false where Azure runs the system nodes itself.
func needsSystemPool(clusterBody object) bool {
	return !enabled(clusterBody, "properties.hostedSystemProfile.enabled") && !textIs(clusterBody, "sku.name", "Automatic")
}

func isSystemPool(pool poolDraft) bool {
	return !pool.record.Condemned && text(pool.body, "properties.mode") == "System"
}

func (c *call) checkSystemPool(cluster *record, clusterBody object, drafts []poolDraft) *reply {
	if !needsSystemPool(clusterBody) || slices.ContainsFunc(drafts, isSystemPool) {
		return nil
	}
	if !slices.ContainsFunc(c.poolsAfter(cluster, drafts), isSystemPool) {
		return aksError(http.StatusBadRequest, "MustDefineAtLeastOneSystemPool", "Must define at least one system pool.")
	}
	return nil
}
