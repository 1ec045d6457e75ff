{{- if and .Values.image .Values.migrate.enabled }}
{{- $pod := include "remit.pod" (dict "root" $ "component" "migrate" "container" (dict "args" (list "migrate")) "pod" (dict "restartPolicy" "Never")) }}
# Not a hook: an early one would have no volume yet, and under --wait a late one would wait for servers that wait for it.
apiVersion: batch/v1
kind: Job
metadata:
  # A Job cannot be changed, so each revision has its own. The digest is for `helm template`, whose revision is always 1.
  name: {{ .Release.Name | trunc 45 | trimSuffix "-" }}-migrate-{{ print .Release.Revision $pod | sha256sum | trunc 8 }}
  {{- include "remit.metadata" (list $ "migrate") | nindent 2 }}
spec:
  template:
    {{- $pod | nindent 4 }}
{{- end }}
