{{- if .Values.image }}
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-web
  {{- include "remit.metadata" (list $ "web") | nindent 2 }}
spec:
  selector:
    {{- include "remit.selector" (list $ "web") | nindent 4 }}
  ports:
    - { name: http, port: {{ .Values.web.port }}, targetPort: http }
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-gateway
  {{- include "remit.metadata" (list $ "gateway") | nindent 2 }}
spec:
  selector:
    {{- include "remit.selector" (list $ "gateway") | nindent 4 }}
  ports:
    - { name: sandboxes, port: {{ .Values.gateway.port }}, targetPort: sandboxes }
    - { name: canary, port: {{ .Values.gateway.canaryPort }}, targetPort: canary }
{{- end }}
