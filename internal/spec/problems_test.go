package spec_test

import (
	"testing"

	"aksrest/internal/spec"
)

func TestProblems(t *testing.T) {
	for _, tc := range []struct {
		name  string
		given given
		want  []string
	}{
		{"a newer version is the only complaint", one("version: 2\nnew-key: 1"), []string{"1.yaml:1: the spec has version 2… | upgrade aksrest"}},
		{"a version that is no format's", one("version: 1.35"), []string{"1.yaml:1: version: …kubernetes-version"}},
		{"each file that is no spec is named", given{files: []string{"- name: c", "a: 1\na: 2"}}, []string{"1.yaml:1: a spec is an object", "2.yaml:2: "}},
		{"unknown keys name the nearest, in unused defaults and disabled entries too", one(`resource-grop: rg
defaults:
  nodepools: {}
  nodepool: {node-cont: 1}
  cluster: {nodepools: [{name: p, prority: Spot}]}
fleet: {name: f, enabled: false, enable-hubs: true}
identities: [{name: studio, locaton: x}]
clusters:
  - name: c
    enabled: false
    nodepools: null
    replica: 2
    update-grup: a`), []string{
			`1.yaml:1: unknown key "resource-grop" | did you mean "resource-group"?`, `1.yaml:3: …"nodepool"?`, `1.yaml:4: …"node-count"?`,
			`1.yaml:5: …"priority"?`, `1.yaml:6: …"enable-hub"?`, `1.yaml:7: …"location"?`, `1.yaml:12: …"replicas"?`, `1.yaml:13: …"update-group"?`,
		}},
		{"a key that only an update has is unknown", one("clusters: [{name: c, detach-acr: x}]"), []string{`1.yaml:1: unknown key "detach-acr"`}},
		{"two spellings of one key", one("clusters:\n- name: c\n  enable-keda: true\n  disable-keda: true"), []string{`1.yaml:4: "disable-keda" repeats "enable-keda"…1.yaml:3`}},
		{"all problems come at once, once for all replicas, by file and line", given{files: []string{`clusters:
  - name: c${index}
    replicas: 3
    nodepools:
      - {name: p, node-taints: "team:ml:NoSchedule"}
      - {name: muchtoolongforapool}
    tier: ${teir}`, `vars: {tier: free}
clusters: [{name: "c${index}", nodepools: [{name: p, node-count: many}]}]`}}, []string{
			"1.yaml:5: …team:ml:NoSchedule", "1.yaml:6: …the limit is 12", "1.yaml:7: the variable ${teir} is not defined | did you mean ${tier}?",
			`2.yaml:2: node-count: "many" is not valid`,
		}},
		{"an unset environment variable", one("clusters: [{name: \"${env:NAME}\"}]"), []string{"1.yaml:1: the environment variable NAME is not set"}},
		{"an undefined group is not also a missing one", one("resource-group: ${g}\nclusters: [{name: c}]"), []string{"1.yaml:1: the variable ${g}"}},
		{"a circle of variables", one("vars: {a: \"${b}\", b: \"${a}\"}\nclusters: ${a}"), []string{"1.yaml:1: the variable ${a} is defined by itself"}},
		{"a variable named index", given{files: []string{"vars: {index: 1}"}}, []string{"1.yaml:1: ${index} is built in"}},
		{"a list or null inside text", one("vars: {a: [1], b: null}\nclusters:\n- name: c-${a}\n- name: c-${b}"), []string{"1.yaml:3: ${a} is a list", "1.yaml:4: ${b} is null"}},
		{"an open placeholder", one("clusters: [{name: c, tags: {a: \"${x\"}}]"), []string{"1.yaml:1: a ${ needs a name and a closing } | write $${"}},
		{"keys that become one", one("vars: {a: b}\nclusters: [{name: c, tags: {\"${a}\": 1, b: 2}}]"), []string{`1.yaml:2: two keys of one object both become "b"`}},
		{"index in replicas", one("clusters: [{name: c, replicas: \"${index}\"}]"), []string{"1.yaml:1: ${index} has no value here"}},
		{"bad structural values", one("clusters:\n- {name: a, replicas: -1}\n- {name: b, enabled: maybe}\n- {name: c, resource-group: [x]}"), []string{
			`1.yaml:2: replicas: "-1" is not valid`, `1.yaml:3: enabled: "maybe" is not valid`, "1.yaml:4: resource-group: a list",
		}},
		{"sections of the wrong shape", one("clusters: {name: c}\nfleet: [f]\nidentities: [studio]\nvars: [a]"), []string{
			"1.yaml:1: clusters: a list belongs here", "1.yaml:2: fleet: an object belongs here", "1.yaml:3: an entry of identities needs a name", "1.yaml:4: vars: an object",
		}},
		{"no name", one("fleet: {enable-hub: true}\nclusters: [{naame: c}]"), []string{"1.yaml:1: the entry needs a name", `1.yaml:2: unknown key "naame"…"name"?`, "1.yaml:2: …needs a name"}},
		{"a repeated name in one file", one("clusters:\n- name: c\n  nodepools: [{name: p},\n    {name: p}]\n- name: C"), []string{
			"1.yaml:4: p is named twice in nodepools; the other is at 1.yaml:3", "1.yaml:5: c is named twice in clusters; the other is at 1.yaml:2",
		}},
		{"a repeated name in the later file", given{files: []string{"clusters: [{name: c}]", "clusters:\n- name: c\n- name: c"}}, []string{"2.yaml:3: c is named twice…2.yaml:2"}},
		{"two entries that are one resource", one("clusters:\n- {name: \"c${index}\", replicas: 2, existing: true}\n- {name: c2, existing: true}"), []string{"1.yaml:3: cluster c2 is named twice…1.yaml:2"}},
		{"replicas with one name", one("clusters:\n- {name: c, replicas: 2}\n- {name: d, nodepools: [{name: p, replicas: 3}]}"), []string{
			"1.yaml:2: all 2 replicas are named c | put ${index}", "1.yaml:3: all 3 replicas are named p",
		}},
		{"keys that an existing cluster would ignore", one("clusters:\n- name: c\n  existing: true\n  tier: free\n  body: {a: 1}\n  location: null"), []string{
			"1.yaml:4: tier would be ignored", "1.yaml:5: body would be ignored",
		}},
		{"unknown identities", one(`identities: [{name: studio}]
clusters:
  - name: c
    assign-identity: stduio
    role-assignments: [{role: Reader, scope: cluster, principal: kublet}]`), []string{
			`1.yaml:4: assign-identity: the spec has no identity named "stduio" | did you mean "studio"?`, `1.yaml:5: principal: …"kublet"…kubelet`,
		}},
		{"a cluster's principal at the top level", one("role-assignments: [{role: AcrPull, scope: " + registry + ", principal: kubelet}]"), []string{"1.yaml:1: the principal kubelet belongs to a cluster"}},
		{"a missing template", one("clusters: [{name: c, template: none.json}]"), []string{"1.yaml:1: none.json: cannot read the file"}},
	} {
		t.Run(tc.name, func(t *testing.T) { expectProblems(t, load(tc.given.options(t)).Errors, tc.want...) })
	}
}

func TestWhatTheSettingsLack(t *testing.T) {
	o := one("clusters: [{name: c}]").options(t)
	o.ResourceGroup = ""
	expectProblems(t, load(o).Errors, "1.yaml:1: the entry has no resource group | write resource-group")
	expectProblems(t, load(spec.Options{}).Errors, "no spec file is given")
}
