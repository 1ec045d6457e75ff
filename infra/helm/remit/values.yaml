# Remit's image, as you have built and pushed it. Without one the chart makes only what sandboxes need.
image: ""
imagePullPolicy: IfNotPresent
# Names of Secrets in the release's namespace.
imagePullSecrets: []

# The address that people use, such as https://remit.example.com.
publicUrl: ""

# Your Secret, with DATABASE_URL, REMIT_APP_DATABASE_URL, REMIT_AUTH_DATABASE_URL and REDIS_URL. It may also have
# REMIT_ROOT_KEY, REMIT_VAULT_TOKEN, REMIT_EGRESS_PROXY, REMIT_SMTP_URL, REMIT_S3_SECRET_ACCESS_KEY and the OTLP headers.
# Each pod is given only the keys that it uses.
secretName: remit

# Any other setting, for every pod, such as `REMIT_MAX_RUNS: 4`.
settings: {}

drainSeconds: 20
# Health and metrics: web on this port, the gateway on the next, and the worker on the one after.
opsPort: 9464

# The data folder, which every pod shares. It holds the keys, so the chart never deletes it.
data:
  existingClaim: ""
  storageClass: ""
  # ReadWriteOnce does when every pod is on one node.
  accessMode: ReadWriteMany
  size: 50Gi

# For every pod, such as a private authority's certificate or custom harnesses.
extraVolumes: []
extraVolumeMounts: []
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}

web:
  replicas: 2
  port: 4700
  resources:
    requests: { cpu: 250m, memory: 512Mi }

gateway:
  replicas: 2
  # Mutual TLS for sandboxes. The Service and the pods must use the same numbers.
  port: 4701
  # A sandbox must be unable to reach this one, which is how Remit knows that the network policy is enforced.
  canaryPort: 4702
  resources:
    requests: { cpu: 250m, memory: 384Mi }

worker:
  replicas: 2
  resources:
    requests: { cpu: 250m, memory: 384Mi }

migrate:
  # Turn it off to restore a backup into a new release.
  enabled: true
  resources:
    requests: { cpu: 100m, memory: 256Mi }

# An idle pod with the administrator's login, for `remit backup` and `remit restore`.
operator:
  replicas: 0
  resources:
    requests: { cpu: 100m, memory: 256Mi }

# To web alone, for the host of publicUrl.
ingress:
  enabled: false
  className: ""
  annotations: {}
  tlsSecretName: ""

sandbox:
  # The chart makes it. Nothing else may run there.
  namespace: remit-sandboxes
  # Remit's sandbox image, as you have built and pushed it.
  image: ""
  # The images that an agent may name, such as `python: registry.example.com/python:3.13`.
  images: {}
  # Such as gvisor or kata. If it is set, no sandbox is admitted without it.
  runtimeClass: ""
  # Names of Secrets in the sandboxes' namespace.
  imagePullSecrets: []
