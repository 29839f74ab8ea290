# One cluster with two pools. Try it with no subscription:
#   aksrest --emulator apply   -f examples/01-cluster.yaml
#   aksrest --emulator destroy -f examples/01-cluster.yaml --yes
version: 1
resource-group: hello # created if it is absent
location: westus2
tags: {owner: render} # on the group, the cluster and its pools

clusters:
  # Keys are the long flags of `aksrest cluster create`.
  - name: hello
    kubernetes-version: 1.35
    network-plugin: azure
    network-plugin-mode: overlay
    nodepools:
      # And here, those of `aksrest nodepool add`.
      - name: system # the first System pool is created with the cluster
        mode: System
        node-count: 2
        node-vm-size: Standard_D4s_v5
      - name: work
        node-count: 3
        node-vm-size: Standard_D8s_v5
        labels: {team: render}
