# A test scenario that a pipeline varies: a base, a file over it, and variables.
#   aksrest --emulator apply -f examples/04-scenario.yaml
#   aksrest --emulator apply -f examples/04-scenario.yaml -f examples/04-scenario.overrides.json \
#     --var run=70123 --var size=H4 --var clients=3
version: 1
vars:
  run: local # in a pipeline: ${env:BUILD_ID}, or --var run=…
  size: H2
  clients: 2
  # On Azure, name a registry of your own: --var registry=/subscriptions/…
  registry: /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/images/providers/Microsoft.ContainerRegistry/registries/images

resource-group: perf-${run}
location: eastus2
tags: {scenario: pod-churn, run: "${run}"}

identities:
  - name: collector

role-assignments:
  - {role: Reader, scope: "${registry}", principal: collector}

defaults:
  cluster:
    kubernetes-version: 1.35
    network-plugin: azure
    network-plugin-mode: overlay
    role-assignments:
      - {role: AcrPull, scope: "${registry}", principal: kubelet}
      - {role: Azure Kubernetes Service Cluster User Role, scope: cluster, principal: collector}
  nodepool:
    node-vm-size: Standard_D8s_v5

clusters:
  - name: server
    control-plane-scaling-size: ${size}
    api-version: 2026-01-02-preview
    headers: {AKSHTTPCustomFeatures: Microsoft.ContainerService/VMsAgentPoolAutoscalePreview}
    # Any field of the request can be set, whether or not it has a key.
    body: {properties: {networkProfile: {networkDataplane: cilium}}}
    nodepools:
      - {name: system, mode: System, node-count: 3}
      - {name: load, node-count: 10}

  - name: client-${index}
    replicas: ${clients}
    tags: {role: client}
    nodepools:
      - {name: system, mode: System, node-count: 2}
      - {name: drivers, node-count: 2, labels: {client: "${index}"}}
