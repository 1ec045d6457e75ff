# Nothing comes in, and nothing goes out but to the gateways. That includes DNS.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: sandboxes
  namespace: {{ .Values.sandbox.namespace | quote }}
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    {{- include "remit.toGateway" (list $ .Values.gateway.port) | nindent 4 }}
---
# A probe's control, which runs no agent, shows that the canary is there to be reached.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: control
  namespace: {{ .Values.sandbox.namespace | quote }}
spec:
  podSelector:
    matchLabels:
      remit/control: "true"
  policyTypes: [Egress]
  egress:
    {{- include "remit.toGateway" (list $ .Values.gateway.canaryPort) | nindent 4 }}
