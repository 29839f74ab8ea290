apiVersion: v1
kind: Namespace
metadata:
  name: azure-arc
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: azure-clusterconfig
  namespace: azure-arc
data:
  AZURE_SUBSCRIPTION_ID: {{ required "no subscription" .Values.global.subscriptionId | quote }}
  AZURE_RESOURCE_GROUP: {{ required "no resource group" .Values.global.resourceGroupName | quote }}
  AZURE_RESOURCE_NAME: {{ required "no name" .Values.global.resourceName | quote }}
  AZURE_TENANT_ID: {{ required "no tenant" .Values.global.tenantId | quote }}
  KUBERNETES_DISTRO: {{ .Values.global.kubernetesDistro | quote }}
  HTTPS_PROXY: {{ .Values.global.httpsProxy | default "" | quote }}
  NO_PROXY: {{ .Values.global.noProxy | default "" | quote }}
---
apiVersion: v1
kind: Secret
metadata:
  name: azure-arc-connect-privatekey
  namespace: azure-arc
data:
  privateKey: {{ required "no key" .Values.global.onboardingPrivateKey | b64enc }}
