package emulator

import (
	"cmp"
	"crypto"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"net/http"
	"strings"
)

const (
	arcType      = "Microsoft.Kubernetes/connectedClusters"
	arcKeyField  = "properties.agentPublicKeyCertificate"
	agentVersion = "1.36.1"
)

// arc serves an existing connected cluster, apart from its PUT.
func (c *call) arc(r *record) *reply {
	switch c.method + " " + strings.TrimPrefix(c.shape, shapeArc) {
	case "GET ":
		return c.showArc(http.StatusOK, r)
	case "PATCH ":
		body := r.body()
		overlay(body, object{"tags": c.body["tags"]})
		return c.savePatched(r, body)
	case "DELETE ":
		op := c.beginDelete(r, plan{kind: ArcDelete, state: "Deleting"})
		return c.accepted(encodedReply(http.StatusAccepted, []byte("null")), op)
	}
	return nil
}

func (c *call) showArc(status int, r *record) *reply {
	return c.show(status, r).with("ETag", `"`+derivedID(string(c.view(r, true)))+`"`)
}

func (c *call) putArc(r *record) *reply {
	if refusal := cmp.Or(c.checkLocation(r), c.checkSettled(r), c.checkArc(r)); refusal != nil {
		return refusal
	}
	var live, body object
	if r == nil {
		r = c.newResource(kindArc, arcType)
		body = c.envelope(r, strings.ToLower(arcType))
		set(body, "properties.connectivityStatus", "Connecting")
	} else {
		live, body = r.body(), r.body()
	}
	if isArcPlaceholder(body) {
		set(body, "properties.connectivityStatus", "Connecting")
	}
	requested := child(c.body, "properties")
	unset(requested, "connectivityStatus", "lastConnectivityTime", "agentVersion", "kubernetesVersion", "totalNodeCount", "totalCoreCount", "arcAgentProfile.agentState")
	visitObjects(requested, func(o object) { delete(o, "protectedSettings") })
	overlay(body, object{"tags": c.body["tags"], "kind": c.body["kind"], "identity": c.body["identity"], "properties": requested})
	if refusal := c.resolveIdentities(live, body); refusal != nil {
		return refusal
	}
	c.recordAuthor(body)
	op := c.begin(r, body, plan{kind: ArcCreate, state: "Accepted"})
	return c.accepted(c.showArc(statusOfPut(live == nil), r), op)
}

func (c *call) checkArc(r *record) *reply {
	switch key := text(c.body, arcKeyField); {
	case key == "":
		return providerError(http.StatusBadRequest, "BadRequest", "The property agentPublicKeyCertificate is required.")
	case !textIs(c.body, "identity.type", "SystemAssigned"):
		return providerError(http.StatusBadRequest, "BadRequest", "A connected cluster needs a SystemAssigned identity.")
	case r != nil && text(r.body(), arcKeyField) != key && !isArcPlaceholder(r.body()):
		return providerError(http.StatusBadRequest, "PropertyChangeNotAllowed", "Changing property 'agentPublicKeyCertificate' is not allowed.")
	}
	return nil
}

func isArcPlaceholder(body object) bool {
	return textIs(body, "properties.connectivityStatus", "AgentNotInstalled")
}

func finishArc(body object) { respell(body, "properties.distribution", "AKS") }

// arcHeartbeat stands for the agents: it connects the cluster for whoever holds its private key.
func (c *call) arcHeartbeat() *reply {
	r := c.find(c.resourceID())
	if r == nil {
		return c.resourceNotFound(c.parts[5:8])
	}
	body := r.body()
	heartbeat, _ := decode(c.raw)
	if err := verifySignature(text(body, arcKeyField), keyOf(r.ID), text(heartbeat, "signature")); err != nil {
		return providerError(http.StatusForbidden, "InvalidAgentSignature", "The signature does not match agentPublicKeyCertificate: %v.", err)
	}
	properties := child(body, "properties")
	overlay(properties, object{
		"connectivityStatus": "Connected", "agentVersion": agentVersion, "lastConnectivityTime": timestamp(c.now),
		"kubernetesVersion": runningVersion(defaultVersion), "totalNodeCount": number(1), "totalCoreCount": number(2),
		"managedIdentityCertificateExpirationTime": timestamp(c.now.AddDate(0, 0, 90)),
		"arcAgentProfile":                          object{"agentState": succeeded},
	})
	fill(properties, object{"privateLinkState": "Disabled", "azureHybridBenefit": "NotApplicable"})
	if enabled(properties, "oidcIssuerProfile.enabled") {
		set(properties, "oidcIssuerProfile.issuerUrl", "https://oidc.emulator.invalid/"+Tenant+"/"+derivedID(r.ID)+"/")
	}
	c.save(r, body)
	return c.showArc(http.StatusOK, r)
}

func verifySignature(publicKey, message, signature string) error {
	der, err := base64.StdEncoding.DecodeString(publicKey)
	if err != nil {
		return err
	}
	key, err := x509.ParsePKCS1PublicKey(der)
	if err != nil {
		return err
	}
	signed, err := base64.StdEncoding.DecodeString(signature)
	if err != nil {
		return err
	}
	digest := sha256.Sum256([]byte(message))
	return rsa.VerifyPKCS1v15(key, crypto.SHA256, digest[:], signed)
}

// arcConfiguration is the service that tells installers which chart and values to use.
func (c *call) arcConfiguration() *reply {
	answer := object{"repositoryPath": cmp.Or(c.options.ArcChart, defaultArcChart)}
	switch strings.ToLower(c.name()) {
	case "healthcheck":
		return emptyReply(http.StatusOK)
	case "getlatesthelmpackagepath":
		return jsonReply(http.StatusOK, answer)
	case "gethelmsettings":
		resource, _ := decode(c.raw)
		parts := strings.Split(strings.TrimPrefix(text(resource, "id"), "/"), "/")
		if shapeOf(parts) != shapeArc {
			return providerError(http.StatusBadRequest, "BadRequest", "The body must be a connected cluster, with its id.")
		}
		answer["helmValuesContent"] = helmValues(resource, parts)
		return jsonReply(http.StatusOK, answer)
	}
	return providerError(http.StatusNotFound, "NotFound", "The configuration service has no route %s.", c.path)
}

func helmValues(resource object, id []string) object {
	values := object{
		"global.subscriptionId": id[1], "global.resourceGroupName": id[3], "global.resourceName": id[7],
		"global.tenantId": cmp.Or(text(resource, "identity.tenantId"), Tenant), "global.location": text(resource, "location"),
	}
	if textIs(resource, "properties.arcAgentProfile.agentAutoUpgrade", "Disabled") {
		values["systemDefaultValues.azureArcAgents.autoUpdate"] = "false"
	}
	// Proxy settings come as markers and go back as markers.
	visitObjects(resource, func(o object) {
		for _, setting := range [][3]string{
			{"http_proxy", "global.httpProxy", "global.isProxyEnabled"},
			{"https_proxy", "global.httpsProxy", "global.isProxyEnabled"},
			{"no_proxy", "global.noProxy", "global.isProxyEnabled"},
			{"proxy_cert", "global.proxyCert", "global.isCustomCert"},
		} {
			if marker := text(o, "protectedSettings."+setting[0]); marker != "" {
				values[setting[1]], values[setting[2]] = marker, "true"
			}
		}
	})
	return values
}
