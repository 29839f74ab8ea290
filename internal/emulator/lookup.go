package emulator

import (
	"net/http"
	"strings"
)

const registryType = "Microsoft.ContainerRegistry/registries"

// routeLookups makes up what clients only read: any registry or snapshot exists.
func (c *call) routeLookups() *reply {
	if c.method != http.MethodGet {
		return nil
	}
	switch c.shape {
	case "/subscriptions":
		return jsonReply(http.StatusOK, object{"value": []any{subscriptionNamed(Subscription)}})
	case shapeSubscription:
		return jsonReply(http.StatusOK, subscriptionNamed(c.name()))
	case shapeGroup + "/providers/microsoft.containerregistry/registries/*":
		return jsonReply(http.StatusOK, registryAt(c.path))
	case shapeGroup + aksProvider + "/snapshots/*":
		return jsonReply(http.StatusOK, snapshotAt(c.path))
	case shapeRegion + "/kubernetesversions":
		return jsonReply(http.StatusOK, kubernetesVersions())
	}
	return nil
}

func subscriptionNamed(id string) object {
	return object{"id": "/subscriptions/" + id, "subscriptionId": id, "tenantId": Tenant, "displayName": "Emulator", "state": "Enabled"}
}

func (c *call) registryNamed(name string) object {
	return registryAt(c.subscriptionID() + "/resourceGroups/registries/providers/" + registryType + "/" + name)
}

func registryAt(id string) object {
	return object{
		"id": id, "name": nameOf(id), "type": registryType, "location": "eastus", "sku": object{"name": "Standard", "tier": "Standard"},
		"properties": object{
			"provisioningState": succeeded, "roleAssignmentMode": "LegacyRegistryPermissions",
			"loginServer": strings.ToLower(nameOf(id)) + ".azurecr.invalid",
		},
	}
}

func snapshotAt(id string) object {
	return object{
		"id": id, "name": nameOf(id), "type": "Microsoft.ContainerService/Snapshots", "location": "eastus",
		"properties": object{
			"snapshotType": "NodePool", "kubernetesVersion": runningVersion(defaultVersion), "vmSize": defaultVMSize,
			"osType": "Linux", "osSku": "Ubuntu", "nodeImageVersion": nodeImage("Ubuntu"), "enableFIPS": false,
		},
	}
}
