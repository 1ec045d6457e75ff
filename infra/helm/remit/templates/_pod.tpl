{{/*
A pod's template. Takes a dict of `root`, `component`, `pod` with more of its spec, and `container` with more of its
container's.
*/}}
{{- define "remit.pod" -}}
{{- $values := .root.Values -}}
metadata:
  labels:
    {{- include "remit.selector" (list .root .component) | nindent 4 }}
  {{- with $values.podAnnotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- toYaml .pod | nindent 2 }}
  {{- if eq .component "worker" }}
  serviceAccountName: {{ .root.Release.Name }}-worker
  {{- end }}
  automountServiceAccountToken: {{ eq .component "worker" }}
  # Or a Service named remit would set REMIT_PORT.
  enableServiceLinks: false
  # As process 1, Node would reap no orphan, and would ignore SIGTERM until it had loaded.
  shareProcessNamespace: true
  securityContext:
    runAsNonRoot: true
    runAsUser: 1000
    runAsGroup: 1000
    fsGroup: 1000
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile:
      type: RuntimeDefault
  {{- with $values.imagePullSecrets }}
  imagePullSecrets:
    {{- range . }}
    - name: {{ . | quote }}
    {{- end }}
  {{- end }}
  {{- range $key, $value := pick $values "nodeSelector" "tolerations" "affinity" }}
  {{- with $value }}
  {{ $key }}: {{- toYaml . | nindent 4 }}
  {{- end }}
  {{- end }}
  containers:
    - name: {{ .component }}
      image: {{ $values.image | quote }}
      imagePullPolicy: {{ $values.imagePullPolicy }}
      {{- toYaml .container | nindent 6 }}
      env: {{- include "remit.environment" (list .root .component) | trim | nindent 8 }}
      resources: {{- toYaml (get $values .component).resources | nindent 8 }}
      terminationMessagePolicy: FallbackToLogsOnError
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities:
          drop: [ALL]
      volumeMounts:
        - { name: data, mountPath: /var/lib/remit }
        - { name: tmp, mountPath: /tmp }
        {{- with $values.extraVolumeMounts }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
  volumes:
    - name: data
      persistentVolumeClaim:
        claimName: {{ $values.data.existingClaim | default (printf "%s-data" .root.Release.Name) | quote }}
    - name: tmp
      emptyDir: {}
    {{- with $values.extraVolumes }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}
