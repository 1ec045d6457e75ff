{{/* One component's variables. Takes (list $ "gateway"). */}}
{{- define "remit.environment" -}}
{{- $root := first . }}
{{- $component := last . }}
{{- $values := $root.Values }}

{{- $images := list }}
{{- range $name, $image := $values.sandbox.images }}
{{- $images = append $images (printf "%s=%s" $name $image) }}
{{- end }}
{{- $gateway := int $values.gateway.port }}
{{- $own := dict
  "REMIT_DATA_DIR" "/var/lib/remit/data"
  "REMIT_PORT" (int $values.web.port)
  "REMIT_PUBLIC_URL" (include "remit.publicUrl" $root)
  "REMIT_OPS_LISTEN" (printf "0.0.0.0:%d" (int $values.opsPort))
  "REMIT_DRAIN_SECONDS" (int $values.drainSeconds)
  "REMIT_SANDBOX" "kubernetes"
  "REMIT_SANDBOX_IMAGES" (join "," $images)
  "REMIT_KUBERNETES_NAMESPACE" $values.sandbox.namespace
  "REMIT_KUBERNETES_IMAGE" (include "remit.sandboxImage" $root)
  "REMIT_KUBERNETES_RUNTIME_CLASS" $values.sandbox.runtimeClass
  "REMIT_GATEWAY_URL" (printf "https://%s-gateway.%s.svc:%d" $root.Release.Name $root.Release.Namespace $gateway)
  "REMIT_GATEWAY_CANARY_PORT" (int $values.gateway.canaryPort)
  "REMIT_GATEWAY_LISTEN" (ternary (printf "0.0.0.0:%d" $gateway) "" (eq $component "gateway"))
}}

{{- $all := list "web" "gateway" "worker" "migrate" "operator" }}
{{- $needed := dict
  "DATABASE_URL" (list "migrate" "operator")
  "REMIT_AUTH_DATABASE_URL" (list "web" "migrate" "operator")
  "REMIT_APP_DATABASE_URL" $all
  "REDIS_URL" $all
}}
{{- $optional := dict
  "REMIT_ROOT_KEY" $all
  "REMIT_VAULT_TOKEN" $all
  "REMIT_EGRESS_PROXY" $all
  "REMIT_SMTP_URL" (without $all "gateway")
  "REMIT_S3_SECRET_ACCESS_KEY" (without $all "gateway")
  "OTEL_EXPORTER_OTLP_HEADERS" $all
  "OTEL_EXPORTER_OTLP_TRACES_HEADERS" $all
}}

{{- range $name, $value := $own }}
{{- if toString $value }}
- name: {{ $name }}
  value: {{ $value | quote }}
{{- end }}
{{- end }}

{{- range $name, $value := $values.settings }}
{{- if hasKey $own $name }}
{{- fail (printf "The chart sets %s from its own values. Take it out of settings." $name) }}
{{- else if or (hasKey $needed $name) (hasKey $optional $name) }}
{{- fail (printf "%s belongs in the Secret %s. Take it out of settings." $name $values.secretName) }}
{{- end }}
- name: {{ $name | quote }}
  {{- /* Helm reads a number as a float, and would print a large one with an exponent. */}}
  value: {{ ternary $value (toJson $value) (kindIs "string" $value) | quote }}
{{- end }}

{{- range $name, $holders := merge (dict) $needed $optional }}
{{- if has $component $holders }}
- name: {{ $name }}
  valueFrom:
    secretKeyRef:
      name: {{ $values.secretName | quote }}
      key: {{ $name }}
      optional: {{ hasKey $optional $name }}
{{- end }}
{{- end }}
{{- end }}
