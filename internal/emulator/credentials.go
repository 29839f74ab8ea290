package emulator

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"math/big"
	"net/http"
	"time"
)

const kubeconfigLayout = `apiVersion: v1
clusters:
- cluster:
    certificate-authority-data: %[1]s
    server: https://%[2]s:443
  name: %[3]s
contexts:
- context:
    cluster: %[3]s
    user: %[4]s
  name: %[3]s
current-context: %[3]s
kind: Config
preferences: {}
users:
- name: %[4]s
  user:
%[5]s`

const certificateUser = `    client-certificate-data: %s
    client-key-data: %s
    token: %x
`

const kubeloginUser = `    exec:
      apiVersion: client.authentication.k8s.io/v1beta1
      args:
      - get-token
      - --environment
      - AzurePublicCloud
      - --server-id
      - 6dae42f8-4368-4678-94ff-3960e28e3630
      - --client-id
      - 80faf920-1908-4b52-b5ef-a8e7bedfc67a
      - --tenant-id
      - ` + Tenant + `
      - --login
      - devicecode
      command: kubelogin
      env: null
      installHint: Install kubelogin to reach a cluster that uses Microsoft Entra ID.
      provideClusterInfo: false
`

// access is what a kubeconfig is made from.
type access struct {
	role    string // clusterUser or clusterAdmin
	group   string
	cluster string
	host    string
	entra   bool
}

func (c *call) clusterCredentials(cluster *record, role string) *reply {
	properties := literal(cluster.Properties)
	if role == "clusterAdmin" && enabled(properties, "disableLocalAccounts") {
		return aksError(http.StatusBadRequest, "BadRequest", "Getting static credential is not allowed because this cluster is set to disable local accounts.")
	}
	host := text(properties, "privateFQDN")
	if host == "" || c.query.Get("server-fqdn") == "public" {
		host = text(properties, "fqdn")
	}
	return access{role, c.parts[3], nameOf(cluster.ID), host, role == "clusterUser" && properties["aadProfile"] != nil}.reply()
}

func (c *call) hubCredentials(fleet *record) *reply {
	body := fleet.body()
	host := text(body, hubField+".fqdn")
	if host == "" {
		return providerError(http.StatusBadRequest, "InvalidHubOperation", "The fleet '%s' has no hub cluster.", nameOf(fleet.ID))
	}
	group := fmt.Sprintf("FL_%s_%s_%s", c.parts[3], nameOf(fleet.ID), text(body, "location"))
	return access{"clusterUser", group, "hub", host, true}.reply()
}

func (a access) reply() *reply {
	certificate, key, err := keyPairFor(a.host)
	if err != nil {
		return aksError(http.StatusInternalServerError, "InternalOperationError", "Making a certificate: %v.", err)
	}
	user := kubeloginUser
	if !a.entra {
		user = fmt.Sprintf(certificateUser, certificate, key, sha256.Sum256([]byte(a.role+a.host)))
	}
	// A JSON string is a YAML string too, and keeps a name like 123 a string.
	kubeconfig := fmt.Appendf(nil, kubeconfigLayout, certificate, a.host, encode(a.cluster), encode(a.role+"_"+a.group+"_"+a.cluster), user)
	return jsonReply(http.StatusOK, object{"kubeconfigs": []any{object{"name": a.role, "value": base64.StdEncoding.EncodeToString(kubeconfig)}}})
}

// keyPairFor gives a well-formed certificate and key, as base64 PEM, that open
// nothing. They follow from the host, so each fetch agrees and none is stored.
func keyPairFor(host string) (certificate, key string, err error) {
	seed := sha256.Sum256([]byte(host))
	private := ed25519.NewKeyFromSeed(seed[:])
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "aksrest emulator"},
		NotBefore: time.Unix(0, 0), NotAfter: time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC),
		IsCA: true, BasicConstraintsValid: true,
	}
	certificateDER, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	if err != nil {
		return "", "", err
	}
	keyDER, err := x509.MarshalPKCS8PrivateKey(private)
	wrap := func(label string, der []byte) string {
		return base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: label, Bytes: der}))
	}
	return wrap("CERTIFICATE", certificateDER), wrap("PRIVATE KEY", keyDER), err
}
