apiVersion: v2
name: azure-arc-k8sagents
description: A stand-in for Arc's chart. It has the objects that installers read, and no agents.
version: 1.36.1
