{{- if eq .Values.sandbox.namespace .Release.Namespace }}
{{- fail "sandbox.namespace must differ from the release's, since its policies bind every pod in it." }}
{{- end }}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ .Values.sandbox.namespace | quote }}
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/enforce-version: latest
---
# No role is bound to it, and no pod is given its token.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: sandbox
  namespace: {{ .Values.sandbox.namespace | quote }}
automountServiceAccountToken: false
{{- with .Values.sandbox.imagePullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ . | quote }}
  {{- end }}
{{- end }}
