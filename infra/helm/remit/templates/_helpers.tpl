{{/* The labels that select one component's pods. Takes (list $ "gateway"). */}}
{{- define "remit.selector" -}}
app.kubernetes.io/name: remit
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "remit.sandboxImage" -}}
{{ required "Set sandbox.image to Remit's sandbox image." .Values.sandbox.image }}
{{- end }}

{{/* An egress rule to one port of the gateways. Takes (list $ port). */}}
{{- define "remit.toGateway" -}}
- to:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: {{ (first .).Release.Namespace | quote }}
      podSelector:
        matchLabels:
          {{- include "remit.selector" (list (first .) "gateway") | nindent 10 }}
  ports:
    - protocol: TCP
      port: {{ last . }}
{{- end }}

{{/* Takes (list $ "gateway"). */}}
{{- define "remit.metadata" -}}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "remit.selector" . | nindent 2 }}
{{- end }}

{{- define "remit.publicUrl" -}}
{{ required "Set publicUrl to the address that people use." .Values.publicUrl | trimSuffix "/" }}
{{- end }}
