package arc

import "testing"

func TestDetect(t *testing.T) {
	for nodes, want := range map[string]platform{
		`[]`: {generic, generic},
		`[{"spec":{"providerID":"vsphere://1"}}]`: {generic, generic},
		`[{"spec":{"providerID":"k3s://one"}}]`:   {"k3s", "k3s"},
		`[{"spec":{"providerID":"aws:///i-1"}}]`:  {generic, "aws"},
		`[{},{"metadata":{"labels":{"cloud.google.com/gke-nodepool":"a"}},"spec":{"providerID":"gce://p/z/n"}}]`: {"gke", "gcp"},
		`[{"metadata":{"labels":{"node.openshift.io/os_id":"rhcos"}},"spec":{"providerID":"azure:///s"}}]`:       {"openshift", "azure"},
	} {
		var items []node
		if err := decodeOutput("kubectl", []byte(nodes), &items); err != nil {
			t.Fatal(err)
		}
		if got := detect(items); got != want {
			t.Errorf("%s: got %v, want %v", nodes, got, want)
		}
	}
}
