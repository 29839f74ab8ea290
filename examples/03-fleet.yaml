# A fleet with a hub, and private clusters that share one identity.
#   aksrest --emulator plan    -f examples/03-fleet.yaml
#   aksrest --emulator apply   -f examples/03-fleet.yaml
#   aksrest --emulator destroy -f examples/03-fleet.yaml --yes
version: 1
vars:
  stage: dev
  # On Azure, name a network of your own: --var vnet=/subscriptions/…
  vnet: /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/network/providers/Microsoft.Network/virtualNetworks/studio

resource-group: studio-${stage}
location: westus2
tags: {owner: render, stage: "${stage}"}

identities:
  - name: studio # it is granted Network Contributor on the subnet before the clusters start

fleet:
  name: studio
  enable-hub: true

defaults:
  cluster:
    tier: standard
    enable-private-cluster: true
    assign-identity: studio
    network-plugin: azure
    network-plugin-mode: overlay
    # Every cluster gets these pools. Its own list merges with them by name.
    nodepools:
      - name: system
        mode: System
        node-count: 3
        only-critical-addons: true
  nodepool:
    node-vm-size: Standard_D4s_v5
    vnet-subnet-id: ${vnet}/subnets/nodes

clusters:
  - name: canary
    update-group: canary
    member-labels: {ring: canary}
    nodepools:
      - name: spot
        priority: Spot
        eviction-policy: Delete
        enable-cluster-autoscaler: true
        min-count: 0
        max-count: 10

  - name: render
    control-plane-scaling-size: H2 # a hyperscale control plane
    kubernetes-version: 1.35
    update-group: main
    member-labels: {ring: main, size: h2}
    nodepools:
      - name: system
        node-vm-size: Standard_D8s_v5
      - name: work
        node-count: 5

  # Switched off: not applied, and if it exists, not pruned or destroyed either.
  - name: archive
    enabled: false
    update-group: main
