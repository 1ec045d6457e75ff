{{- define "remit.server" -}}
args: [serve, {{ .component }}, --wait, "600"{{ if eq .component "web" }}, --host, 0.0.0.0{{ end }}]
ports:
  {{- range $name, $port := .ports }}
  - { name: {{ $name }}, containerPort: {{ int $port }} }
  {{- end }}
# A server listens only once the migration is done, so this outlasts its wait.
startupProbe:
  httpGet: { path: /healthz, port: ops }
  periodSeconds: 2
  timeoutSeconds: 2
  failureThreshold: 360
livenessProbe:
  httpGet: { path: /healthz, port: ops }
  timeoutSeconds: 5
  failureThreshold: 6
readinessProbe:
  httpGet: { path: /readyz, port: ops }
  periodSeconds: 5
  timeoutSeconds: 5
{{- end }}

{{- if .Values.image }}
{{- $ops := int .Values.opsPort }}
{{- $servers := dict
  "web" (dict "ops" $ops "http" .Values.web.port)
  "gateway" (dict "ops" (add $ops 1) "sandboxes" .Values.gateway.port "canary" .Values.gateway.canaryPort)
  "worker" (dict "ops" (add $ops 2))
}}
{{- range $component, $ports := $servers }}
{{- $grace := add $.Values.drainSeconds (ternary 30 5 (eq $component "worker")) }}
{{- $container := include "remit.server" (dict "component" $component "ports" $ports) | fromYaml }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $.Release.Name }}-{{ $component }}
  {{- include "remit.metadata" (list $ $component) | nindent 2 }}
spec:
  replicas: {{ (get $.Values $component).replicas }}
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  selector:
    matchLabels:
      {{- include "remit.selector" (list $ $component) | nindent 6 }}
  template:
    {{- include "remit.pod" (dict "root" $ "component" $component "container" $container "pod" (dict "terminationGracePeriodSeconds" $grace)) | nindent 4 }}
{{- end }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Release.Name }}-worker
  {{- include "remit.metadata" (list $ "worker") | nindent 2 }}
automountServiceAccountToken: false
{{- end }}
