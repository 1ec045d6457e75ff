{{- if .Values.image }}
{{- $container := dict "command" (list "sleep" "infinity") }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-operator
  {{- include "remit.metadata" (list $ "operator") | nindent 2 }}
spec:
  replicas: {{ .Values.operator.replicas }}
  selector:
    matchLabels:
      {{- include "remit.selector" (list $ "operator") | nindent 6 }}
  template:
    {{- include "remit.pod" (dict "root" $ "component" "operator" "container" $container "pod" (dict "terminationGracePeriodSeconds" 5)) | nindent 4 }}
{{- end }}
