gateway:
  # Mutual TLS for sandboxes. The Service and the pods must use the same numbers.
  port: 4701
  # A sandbox must be unable to reach this one, which is how Remit knows that the network policy is enforced.
  canaryPort: 4702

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
