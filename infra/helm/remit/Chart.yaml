apiVersion: v2
name: remit
description: A control plane for AI agents. Its Kubernetes sandboxes are experimental.
type: application
version: 0.1.0
appVersion: "0.1.0"
# ValidatingAdmissionPolicy is stable from this version.
kubeVersion: ">=1.30.0-0"
