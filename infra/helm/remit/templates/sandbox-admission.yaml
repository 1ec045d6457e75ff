{{- $name := printf "remit-%s" .Values.sandbox.namespace }}
# The worker knows a refusal of this policy's by how its message begins.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [pods, pods/ephemeralcontainers]
  matchConditions:
    # A pod from before the values changed must still be able to go.
    - name: not-leaving
      expression: oldObject == null || !has(oldObject.metadata.deletionTimestamp) || oldObject.spec != object.spec
  variables:
    - name: pod
      expression: object.spec
    - name: containers
      expression: object.spec.containers + object.spec.?initContainers.orValue([])
    - name: volumes
      expression: object.spec.?volumes.orValue([])
    - name: ownImage
      expression: {{ include "remit.sandboxImage" . | toJson | quote }}
    - name: listedImages
      expression: {{ values .Values.sandbox.images | sortAlpha | toJson | quote }}
  validations:
    - message: A Remit sandbox has no service-account token.
      expression: >-
        variables.pod.?automountServiceAccountToken.orValue(true) == false &&
        variables.pod.?serviceAccountName.orValue('') == 'sandbox'
    - message: A Remit sandbox has the runtime class that the chart names.
      expression: {{ printf "variables.pod.?runtimeClassName.orValue('') == %s" (toJson .Values.sandbox.runtimeClass) | quote }}
    - message: A Remit sandbox shares no namespace with its node, and no processes between its containers.
      expression: >-
        !variables.pod.?hostNetwork.orValue(false) && !variables.pod.?hostPID.orValue(false) &&
        !variables.pod.?hostIPC.orValue(false) && !variables.pod.?shareProcessNamespace.orValue(false)
    - message: A Remit sandbox has no DNS and is told of no service.
      expression: variables.pod.dnsPolicy == 'None' && variables.pod.?enableServiceLinks.orValue(true) == false
    - message: A Remit sandbox never restarts, and gains no container or device.
      expression: >-
        variables.pod.restartPolicy == 'Never' && !has(variables.pod.ephemeralContainers) &&
        !has(variables.pod.resourceClaims) && variables.containers.all(c, !has(c.restartPolicy))
    - message: A Remit sandbox runs as user 1000, under the runtime's seccomp profile.
      expression: >-
        variables.pod.?securityContext.?runAsUser.orValue(0) == 1000 &&
        variables.pod.?securityContext.?runAsGroup.orValue(0) == 1000 &&
        variables.pod.?securityContext.?seccompProfile.?type.orValue('') == 'RuntimeDefault' &&
        variables.containers.all(c, !c.?securityContext.?runAsUser.hasValue() &&
          !c.?securityContext.?runAsGroup.hasValue() && !c.?securityContext.?seccompProfile.hasValue())
    - message: A Remit sandbox has a read-only root, no capability and no way to gain a privilege.
      expression: >-
        variables.containers.all(c, c.?securityContext.?readOnlyRootFilesystem.orValue(false) &&
          !c.?securityContext.?allowPrivilegeEscalation.orValue(true) && !c.?securityContext.?privileged.orValue(false) &&
          'ALL' in c.?securityContext.?capabilities.?drop.orValue([]) && !c.?securityContext.?capabilities.?add.hasValue())
    - message: A Remit sandbox has limits on memory and CPU.
      expression: >-
        variables.containers.all(c, c.?resources.?limits.?memory.hasValue() && c.?resources.?limits.?cpu.hasValue())
    - message: A Remit sandbox runs Remit's image, and for setup and the agent one that the chart lists.
      expression: >-
        variables.containers.all(c, c.image == variables.ownImage ||
          (c.name.matches('^(agent|setup-[0-9]+)$') && c.image in variables.listedImages))
    - message: A Remit sandbox has only empty volumes of a limited size, and its own Secret.
      expression: >-
        variables.volumes.all(v, v.?emptyDir.?sizeLimit.hasValue() ||
          (v.name == 'settings' && v.?secret.?secretName.orValue('') == object.metadata.name))
    - message: A Remit sandbox shows its Secret to its keeper alone, and is given no variables.
      expression: >-
        variables.containers.all(c, !has(c.env) && !has(c.envFrom) &&
          (c.name == 'keeper' || c.?volumeMounts.orValue([]).all(m, m.name != 'settings')))
    # The kubelet would make these requests from the node, past the network policy.
    - message: A Remit sandbox has no port, probe or hook.
      expression: >-
        variables.containers.all(c, !has(c.ports) && !has(c.lifecycle) && !has(c.livenessProbe) &&
          !has(c.readinessProbe) && !has(c.startupProbe))
    - message: A Remit sandbox that runs an agent cannot be a probe's control.
      expression: "!('remit/control' in object.metadata.?labels.orValue({})) || size(variables.pod.containers) == 1"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
  matchResources:
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: {{ .Values.sandbox.namespace | quote }}
